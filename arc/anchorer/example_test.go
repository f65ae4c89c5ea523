package anchorer_test

import (
	"context"
	"log"
	"os"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/chain"
)

var (
	shop    chain.Address  // from DeployShop
	journal anchorer.Store // from chain/store's Open
)

func ExampleAnchorer_Run() {
	ctx := context.Background()

	reader, err := arc.Dial(arc.Testnet().Config(), arc.Testnet().Node)
	if err != nil {
		log.Fatal(err)
	}
	key, err := anchorer.ParseKey(os.Getenv("AGENT_KEY"))
	if err != nil {
		log.Fatal(err)
	}
	a := anchorer.New(reader, anchorer.NewWallet(reader, key), shop, journal)
	err = a.Run(ctx, anchorer.Schedule{}, func(result anchorer.Result, err error) {
		if err != nil {
			log.Print("will try again: ", err)
			return
		}
		log.Printf("anchor %d covers %d entries", result.Anchor.Number, result.Anchor.Size)
	})
	log.Fatal(err)
}
