package main

import (
	"context"
	"fmt"
)

// This file is a tool-calling agent as it is without a journal. Its model is scripted, so that it runs offline.

type tool = func(ctx context.Context, args map[string]string) (string, error)

// A step is the model's next move: a call of a tool, or else its decision.
type step struct {
	tool           string
	args           map[string]string
	action, reason string
}

func model(answers []string) step {
	switch len(answers) {
	case 0:
		return step{tool: "find_order", args: map[string]string{"order": "A-1001", "api_key": "example-key"}}
	case 1:
		return step{tool: "track_parcel", args: map[string]string{"parcel": "P-77"}}
	}
	return step{action: "REFUND", reason: "The carrier says: " + answers[1]}
}

func supportTools() map[string]tool {
	return map[string]tool{
		"find_order": func(_ context.Context, args map[string]string) (string, error) {
			return fmt.Sprintf("order %s, 84.00 USD, sent as parcel P-77", args["order"]), nil
		},
		"track_parcel": func(_ context.Context, args map[string]string) (string, error) {
			return fmt.Sprintf("parcel %s was lost in transit", args["parcel"]), nil
		},
	}
}

func loop(ctx context.Context, tools map[string]tool) (step, error) {
	var answers []string
	for {
		next := model(answers)
		if next.tool == "" {
			return next, nil
		}
		answer, err := tools[next.tool](ctx, next.args)
		if err != nil {
			return step{}, err
		}
		answers = append(answers, answer)
	}
}
