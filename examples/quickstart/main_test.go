package main

func Example() {
	main()
	// Output:
	// 1. An agent pays invoices, keeps a journal, and anchors it on the chain.
	// 2. Anyone audits a copy, trusting only a node and the shop's address.
	//    verified: 27 entries, under 3 anchors
	// 3. Someone changes one letter, from Alder to Elder.
	//    mismatch: the hash chain breaks at entry 3: its hash does not follow from its text and the entry before it
	// 4. A supplier disputes INV-1042, and gets the proof of that one decision.
	//    verified: PAY_NOW, 1250.00 to Riverside Freight, payment COMPLETE
	//    "The delivery is confirmed, and the owner approved the amount."
	// 5. The contract on the chain checks that decision too.
	//    confirmed: INV-1042, PAY_NOW, 1250.00
}
