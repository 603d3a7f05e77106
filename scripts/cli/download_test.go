package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDownloadSavesAFileByteForByte(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `
steps:
  - {id: one, set: "${{ file('/wANCg==', 'image/png') }}"}
  - {id: two, set: ["${{ steps.one.output }}", "${{ file('/g==', 'image/gif') }}"]}
  - {id: none, set: {$file: /healthz}}
output: {picture: "${{ steps.one.output }}"}`})
	s.cli(0, "run", "main").says("Save the file (4 B of image/png): reprise download /v1/runs/")
	id, out := s.newest(), filepath.Join(t.TempDir(), "a picture.png")
	s.cli(0, "download", id, "--out", out).says("4 B of image/png")
	s.cli(1, "download", id, "--out", out).says("exists already")
	if saved, err := os.ReadFile(out); string(saved) != "\xff\x00\r\n" {
		t.Errorf("saved %q (%v)", saved, err)
	}
	two := decoded[struct{ Output []map[string]any }](s.cli(0, "show", id, "two", "--json"))
	if got := s.cli(0, "download", two.Output[1]["$file"].(string), "--out", "-").stdout; got != "\xfe" {
		t.Errorf("stdout got %q", got)
	}
	s.cli(1, "download", id, "two", "--out", "-").says("holds 2 files")
	s.cli(1, "download", id, "none", "--out", "-").says("holds no file")
	s.cli(2, "download", id).says("--out")
}

func TestAHeldCarefulStepCanBeSentAgain(t *testing.T) {
	s := serve(t, "", map[string]string{"main": `steps: [{id: pay, http: {method: POST, url: "${{ vars.UP }}"}}]`})
	s.answerWith(0)
	s.cli(1, "run", "main").says("--resolve pay=applied", "again under the same key", "--allow-repeats")
	s.answerWith(200)
	s.cli(0, "replay", s.newest(), "--allow-repeats")
}
