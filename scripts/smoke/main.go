// Smoke checks a deployed stack from outside, with the AWS credentials of the usual chain:
//
//	go run ./scripts/smoke https://ID.execute-api.REGION.amazonaws.com
//
// The stack must have been deployed with `-c smoke-test=true`.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/reprise/reprise/scripts/internal/client"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./scripts/smoke URL, where URL is the stack's output RepriseUrl")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "FAIL", err)
		os.Exit(1)
	}
}

func run(address string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	api, err := client.New(client.Config{URL: address, Sign: true})
	if err != nil {
		return err
	}
	for _, check := range (&story{api: api}).checks() {
		if err := check.do(ctx); err != nil {
			return fmt.Errorf("%s: %w", check.claim, err)
		}
		fmt.Println("ok ", check.claim)
	}
	fmt.Println("note", quota(ctx))
	return nil
}
