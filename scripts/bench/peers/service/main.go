// Service is the workflow as Restate's users write it: a handler with one durable Run for each call.
//
//	service ADDRESS SHOP_URL
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	restate "github.com/restatedev/sdk-go"
	"github.com/restatedev/sdk-go/server"

	"github.com/reprise/reprise/scripts/bench/peers/order"
)

func main() {
	address, shop := os.Args[1], os.Args[2]
	run := func(ctx restate.Context, input order.Order) (receipt order.Receipt, _ error) {
		for _, step := range order.Steps {
			next, err := restate.Run(ctx, func(ctx restate.RunContext) (order.Receipt, error) {
				return order.Post(ctx, shop, step, input, receipt)
			})
			if err != nil {
				return receipt, err
			}
			receipt = next
		}
		return receipt, nil
	}
	checkout := restate.NewService("Checkout").Handler("run", restate.NewServiceHandler(run))
	log.Fatal(server.NewRestate().WithLogger(slog.DiscardHandler, true).Bind(checkout).Start(context.Background(), address))
}
