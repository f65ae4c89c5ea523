package main

func Example() {
	main()
	// Output:
	// verified: REFUND for T-42
	//   called find_order{"api_key":"[redacted]","order":"A-1001"}
	//      saw "order A-1001, 84.00 USD, sent as parcel P-77"
	//   called track_parcel{"parcel":"P-77"}
	//      saw "parcel P-77 was lost in transit"
	//   reason "The carrier says: parcel P-77 was lost in transit"
}
