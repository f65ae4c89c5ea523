package main

func Example() {
	main()
	// Output:
	// 1. The ERP books each invoice and its entry in one transaction.
	//    INV-7 for 1250.00 booked
	//    INV-8 for 310.40 booked
	//    INV-7 for 1520.00 rolled back: constraint failed: UNIQUE constraint failed: invoices.id (1555)
	// 2. It anchors the journal.
	//    anchor 1 covers 2 entries
	// 3. Later the supplier says that INV-7 was booked for 1520.00. The ERP sends a proof.
	//    verified: {"amount":"1250.00","id":"INV-7","supplier":"Fernhill Timber"}
	// 4. Neither side can pass off another amount.
	//    mismatch: the hash of entry 1 does not follow from its text and the entry before it
}
