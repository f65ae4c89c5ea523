package arc_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/reconcile"
	"github.com/anchorlog/anchorlog/proof"
)

// cannedNode gives each method one result, whatever is asked.
type cannedNode map[string]string

func (n cannedNode) Post(_ context.Context, request []byte) (int, io.ReadCloser, error) {
	var calls []struct {
		ID     int
		Method string
	}
	if request[0] != '[' {
		request = fmt.Appendf(nil, "[%s]", request)
	}
	if err := json.Unmarshal(request, &calls); err != nil {
		return 0, nil, err
	}
	var answers []string
	for _, call := range calls {
		answers = append(answers, fmt.Sprintf(`{"id":%d,"result":%s}`, call.ID, n[call.Method]))
	}
	return 200, io.NopCloser(strings.NewReader("[" + strings.Join(answers, ",") + "]")), nil
}

// Whatever a node says of a shop, its logs or a receipt, a payment comes only from that shop's Paid log.
func FuzzPaymentAnswers(f *testing.F) {
	const topic = "4213353612abb3aa4eda552674857cdcaf087f18fcdbc7421e9ce8b971bbcb93"
	shop, tx := chain.Address{0x5c}, reconcile.Hash{7}
	log := fmt.Sprintf(`{"address":"%s","topics":["0x%s","0x%064x","0x%064x","0x%064x"],"data":"0x%064x","blockNumber":"0x5","transactionHash":"%s"}`,
		shop, topic, 1, 2, 3, 4, tx)
	f.Add("["+log+"]", fmt.Sprintf(`{"transactionHash":"%s","status":"0x1","blockNumber":"0x5","logs":[%s]}`, tx, log),
		`{"number":"0x5","timestamp":"0x9"}`, fmt.Sprintf(`"0x%064x"`, 1))
	f.Add("null", "null", "{}", `"0x"`)
	f.Fuzz(func(t *testing.T, logs, receipt, header, call string) {
		reader := arc.NewReader(arc.Config{Timeout: 6 * time.Millisecond}, cannedNode{
			"eth_chainId": `"0x1"`, "eth_getCode": `"0x00"`,
			"eth_getLogs": logs, "eth_getTransactionReceipt": receipt, "eth_getBlockByNumber": header, "eth_call": call,
		})
		scan, scanErr := reader.ScanPaid(t.Context(), shop, 3, 8, nil)
		if (scanErr == nil) != (scan.Blocks == 6) {
			t.Errorf("%d of 6 blocks were read, with the error %v", scan.Blocks, scanErr)
		}
		_, inReceipt, receiptErr := reader.PaidIn(t.Context(), shop, tx)
		for answer, payments := range map[*string][]reconcile.Log{&logs: scan.Logs, &receipt: inReceipt} {
			text := bytes.ToLower([]byte(*answer))
			for _, p := range payments {
				for _, part := range []string{shop.String(), topic, p.Ref.String(), p.Payee.String(), p.By.String(), fmt.Sprintf("%064x", p.Units)} {
					if !bytes.Contains(text, []byte(strings.TrimPrefix(part, "0x"))) && !bytes.Contains(text, []byte(`\u`)) {
						t.Errorf("%+v does not come from %s", p, *answer)
					}
				}
			}
		}
		_, otherErr := reader.Receipt(t.Context(), tx)
		_, stateErr := reader.ShopState(t.Context(), shop)
		paid, paidErr := reader.Paid(t.Context(), shop, []reconcile.Hash{{1}, {2}}, time.Unix(5, 0))
		if paidErr == nil && len(paid) != 2 {
			t.Errorf("paid: %v", paid)
		}
		for _, err := range []error{scanErr, receiptErr, otherErr, stateErr, paidErr} {
			if fault := proof.Classify(err); fault != nil && (fault.Verdict != proof.Unverified || fault.Code == "unclassified") {
				t.Errorf("%s %s: %v", fault.Verdict, fault.Code, err)
			}
		}
	})
}
