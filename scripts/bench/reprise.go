//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// server is `reprise dev` on a project of its own.
type server struct {
	*process
	binary, dir, shop, url string
	environment            []string
}

const onePost = `steps: [{id: pay, http: {method: POST, url: "${{ vars.SHOP }}/pay"}}]`

// run is the part of the API's run that the bench looks at.
type run struct {
	ID, Status string
	Output     json.RawMessage
	Error      struct{ Category, Message string }
}

// project writes workflows, by name, into a new folder. They find the shop at vars.SHOP.
func (b *bench) project(shop string, workflows map[string]string) (*server, error) {
	dir, err := os.MkdirTemp(b.work, "project-")
	if err != nil {
		return nil, err
	}
	workflows["reprise"] = fmt.Sprintf("vars: {SHOP: %q}", shop)
	for name, text := range workflows {
		if err := os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	return &server{binary: b.reprise, dir: dir, shop: shop}, nil
}

// serve is project, with its server up.
func (b *bench) serve(ctx context.Context, shop string, workflows map[string]string) (*server, error) {
	s, err := b.project(shop, workflows)
	if err != nil {
		return nil, err
	}
	return s, s.boot(ctx)
}

func (s *server) launch() (err error) {
	address := freeAddress()
	s.url = "http://" + address
	s.process, err = launch(s.dir, s.environment, s.binary, "dev", "--listen", address)
	return err
}

// boot starts the server, on the data of any earlier one, and waits until it answers.
func (s *server) boot(ctx context.Context) error {
	if err := s.launch(); err != nil {
		return err
	}
	return s.until(ctx, time.Millisecond, func() error { return s.get(ctx, "/healthz", nil) })
}

func (s *server) get(ctx context.Context, route string, target any) error {
	return call(ctx, s.url+route, nil, target)
}

// start starts a run, and waits as long as given for its end.
func (s *server) start(ctx context.Context, workflow, wait string, input []byte) (started run, err error) {
	err = call(ctx, s.url+"/v1/workflows/"+workflow+"/runs?wait="+wait, input, &started)
	return started, err
}

// follow waits while a run is running, and requires the status that it then has.
func (s *server) follow(ctx context.Context, r *run, want string) error {
	for r.Status == "running" {
		if err := s.get(ctx, "/v1/runs/"+r.ID+"?wait=20s", r); err != nil {
			return fmt.Errorf("%w: %s", err, s.lastWords())
		}
	}
	if r.Status != want {
		return fmt.Errorf("the run is %s, not %s: %.300s", r.Status, want, r.Error.Message)
	}
	return nil
}

// finish is start and follow.
func (s *server) finish(ctx context.Context, workflow string, input []byte, want string) (run, error) {
	r, err := s.start(ctx, workflow, "20s", input)
	if err == nil {
		err = s.follow(ctx, &r, want)
	}
	return r, err
}

func (s *server) hasSucceeded(ctx context.Context, id string) error {
	var r run
	if err := s.get(ctx, "/v1/runs/"+id, &r); err != nil || r.Status == "succeeded" {
		return err
	}
	return fmt.Errorf("the run is %s", r.Status)
}

// medianRun is the time of a run, of which many are made one after another.
func (s *server) medianRun(ctx context.Context, workflow string) (time.Duration, error) {
	took := make([]time.Duration, 500)
	for i := range took {
		began := time.Now()
		if _, err := s.finish(ctx, workflow, []byte("{}"), "succeeded"); err != nil {
			return 0, err
		}
		took[i] = time.Since(began)
	}
	return median(took), nil
}

// replay replays a run from its failure, and requires that it succeeds.
func (s *server) replay(ctx context.Context, r *run) error {
	if err := call(ctx, s.url+"/v1/runs/"+r.ID+"/replay", []byte("{}"), r); err != nil {
		return err
	}
	return s.follow(ctx, r, "succeeded")
}

// count pages through a list.
func (s *server) count(ctx context.Context, list string) (total int, err error) {
	for cursor := ""; ; {
		var page struct {
			Items []struct{}
			Next  string
		}
		if err := s.get(ctx, list+"&limit=1000"+cursor, &page); err != nil {
			return 0, err
		}
		if total, cursor = total+len(page.Items), "&cursor="+page.Next; page.Next == "" {
			return total, nil
		}
	}
}
