package main

func Example() {
	main()
	// Output:
	// 1. A yield router records each tick, and anchors its journal.
	//    th_1 policy-update
	//    th_2 no-op
	//    th_3 executed
	//    th_4 rejected allowed_venues
	//    th_5 policy-update
	//    th_6 executed
	// 2. A reviewer follows the policies, replays the ticks, and looks up the transactions.
	//    verified: 4 ticks and 2 transactions
	// 3. The operator hands over a more eager router as version 1.0.0.
	//    mismatch: entry 2 ("th_2"): at $.propose.candidate the record has nothing, and the replay gives an object
}
