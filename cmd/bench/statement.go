package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"tieout/provider/sim"
)

// statementFormats give a file's opening, each entry (of a date, an amount, a currency and
// a reference), and its close.
var statementFormats = map[string][3]string{
	"csv": {"Date,Amount,Currency,Description\n", "%s,%s,%s,TRANSFER RECEIVED %s FROM LUMX\n", ""},
	"ofx": {"OFXHEADER:100\n\n<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>BRL<BANKTRANLIST>\n",
		"<STMTTRN>\n<TRNTYPE>CREDIT\n<DTPOSTED>%s\n<TRNAMT>%s\n<FITID>1\n<CURRENCY><CURSYM>%s</CURRENCY>\n<MEMO>TRANSFER RECEIVED %s FROM LUMX\n</STMTTRN>\n",
		"</BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>\n"},
	"camt": {"<Document><BkToCstmrStmt><Stmt>\n",
		`<Ntry><Amt Ccy="%[3]s">%[2]s</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>%[1]s</Dt></BookgDt><ValDt><Dt>%[1]s</Dt></ValDt>
 <BkTxCd><Domn><Cd>PMNT</Cd><Fmly><Cd>RCDT</Cd><SubFmlyCd>ESCT</SubFmlyCd></Fmly></Domn></BkTxCd>
 <NtryDtls><TxDtls><Refs><EndToEndId>%[4]s</EndToEndId></Refs><RltdPties><Dbtr><Nm>Lumx</Nm></Dbtr></RltdPties>
  <RmtInf><Ustrd>Transfer received from Lumx</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
`, "</Stmt></BkToCstmrStmt></Document>\n"},
}

// writeStatement writes a bank's statement that credits the payouts, and so many entries in all.
func (s scene) writeStatement(payouts []*sim.Payment) error {
	format, known := statementFormats[s.Statement]
	if !known {
		return fmt.Errorf("%q is not csv, ofx or camt", s.Statement)
	}
	file, err := os.Create(filepath.Join(s.Dir, "statement"))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file) // Flush reports its errors
	_, _ = out.WriteString(format[0])
	for i := range s.Payments / 2 {
		p := payouts[i%len(payouts)]
		reference := p.Reference
		if i >= len(payouts) {
			reference = fmt.Sprint("unrelated-", i)
		}
		_, _ = fmt.Fprintf(out, format[1], p.Updated.Format(time.DateOnly), p.Target.StringFixed(2), p.TargetCurrency, reference)
	}
	_, _ = out.WriteString(format[2])
	return errors.Join(out.Flush(), file.Close())
}
