package reconcile

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/anchorlog/anchorlog/proof"
)

// WriteCSV writes the rows as a table that is safe to open in a spreadsheet: UTF-8 with a byte-order mark, and no cell
// that a journal can turn into a formula.
func (r *Report) WriteCSV(w io.Writer) error {
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	table := csv.NewWriter(w)
	table.UseCRLF = true
	err := table.Write([]string{
		"outcome", "invoice", "invoice_ref",
		"entry", "status", "supplier", "journal_payee", "journal_amount", "journal_tx",
		"chain_payee", "chain_amount", "chain_tx", "block", "paid_at_utc", "paid_by", "code", "detail",
	})
	for i := 0; i < len(r.Rows) && err == nil; i++ {
		err = table.Write(r.cells(&r.Rows[i]))
	}
	// A table that is passed on must not look more complete than it is.
	note := func(outcome Outcome, format string, from, to uint64) {
		if err == nil {
			cells := r.cells(&Row{Outcome: outcome})
			cells[len(cells)-1] = fmt.Sprintf(format+", so payments may be missing from this table", from, to)
			err = table.Write(cells)
		}
	}
	if r.Unread > 0 {
		note(Unverified, "blocks %d to %d were not read", r.FromBlock, r.FromBlock+r.Unread-1)
	}
	if r.Partial {
		note(OutsideRange, "only blocks %d to %d were checked", r.FromBlock, r.ToBlock)
	}
	if err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}

func (r *Report) cells(row *Row) []string {
	var ref string
	var inJournal, onChain [6]string
	var fault [2]string
	if p := row.Payment; p != nil {
		ref = asText(p.InvoiceRef)
		amount := asText(p.Amount.String())
		if units, exact := p.Amount.Units(decimals); exact {
			amount = Log{Units: units}.Amount()
		}
		number := strconv.FormatUint(p.Entry.Record().Number, 10)
		inJournal = [...]string{number, asText(p.Status), asText(p.Supplier), asText(p.Payee), amount, asText(p.TxHash)}
	}
	if l := row.Log; l != nil {
		ref = l.Ref.String()
		by := "agent"
		if l.By == r.Owner {
			by = "owner"
		}
		onChain = [...]string{l.Payee.String(), l.Amount(), l.Tx.String(), strconv.FormatUint(l.Block, 10), l.Time.UTC().Format(time.DateTime), by}
	}
	if err := proof.Classify(row.Err); err != nil {
		fault = [...]string{err.Code, asText(err.Message)}
	}
	cells := append([]string{string(row.Outcome), asText(row.Invoice), ref}, inJournal[:]...)
	return append(append(cells, onChain[:]...), fault[:]...)
}

var (
	// Where the list separator is a semicolon, a spreadsheet starts a new cell after one, whatever the quotes.
	formula = regexp.MustCompile(`(^|;)([\pZ"]*[-=+@＝＋－＠])`)
	// A spreadsheet would rewrite 00123, 1E5 or 3-4, but gives a plain whole number back as it was.
	numberLike  = regexp.MustCompile(`^[0-9 .,/:%eE+-]*[0-9][0-9 .,/:%eE+-]*$`)
	wholeNumber = regexp.MustCompile(`^[1-9][0-9]{0,10}$`)
)

// asText keeps a journal's text from being run or reinterpreted, by the apostrophe that spreadsheets use for that.
func asText(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	if numberLike.MatchString(text) && !wholeNumber.MatchString(text) {
		return "'" + text
	}
	return formula.ReplaceAllString(text, "$1'$2")
}
