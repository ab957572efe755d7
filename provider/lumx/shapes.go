package lumx

import (
	"bytes"
	"fmt"

	"github.com/goccy/go-json"
)

// transaction is every shape in which Lumx's documentation shows one, laid over each other.
type transaction struct {
	ID         text            `json:"id"`
	CustomerID text            `json:"customerId"`
	Type       text            `json:"type"`
	Metadata   json.RawMessage `json:"metadata"`
	CreatedAt  text            `json:"createdAt"`
	UpdatedAt  text            `json:"updatedAt"`
	Request    request         `json:"request"`
	State      state           `json:"state"`
}

type request struct {
	CustomerID     text            `json:"customerId"`
	Metadata       json.RawMessage `json:"metadata"`
	Rail           text            `json:"rail"`
	Payment        railed          `json:"payment"`
	SourceCurrency text            `json:"sourceCurrency"`
	SourceAmount   text            `json:"sourceAmount"`
	TargetCurrency text            `json:"targetCurrency"`

	// Of a transfer.
	Currency text `json:"currency"`
	Amount   text `json:"amount"`
	From     text `json:"from"`
	To       text `json:"to"`
}

type railed struct {
	Rail       text `json:"rail"`
	EndToEndID text `json:"endToEndId"`
}

type hashed struct {
	TransactionHash text `json:"transactionHash"`
}

type state struct {
	Status          text            `json:"status"`
	Payment         railed          `json:"payment"`
	Receipt         receipt         `json:"receipt"`
	Blockchain      hashed          `json:"blockchain"`
	TransactionHash text            `json:"transactionHash"`
	EndToEndID      text            `json:"endToEndId"`
	Error           json.RawMessage `json:"error"`
}

type receipt struct {
	SourceCurrency    text   `json:"sourceCurrency"`
	SourceAmount      text   `json:"sourceAmount"`
	TargetCurrency    text   `json:"targetCurrency"`
	FinalTargetAmount text   `json:"finalTargetAmount"`
	TargetAmount      text   `json:"targetAmount"`
	BaseExchangeRate  text   `json:"baseExchangeRate"`
	EndToEndID        text   `json:"endToEndId"`
	Fees              fees   `json:"fees"`
	Blockchain        hashed `json:"blockchain"`
	TransactionHash   text   `json:"transactionHash"`
}

type fees struct {
	Lumx    fee `json:"lumx"`
	Partner fee `json:"partner"`

	// Of an older receipt.
	Currency  text `json:"currency"`
	Total     text `json:"total"`
	Developer fee  `json:"developer"`
}

type fee struct {
	TotalAmount text `json:"totalAmount"`
	Currency    text `json:"currency"`
	FlatAmount  text `json:"flatAmount"`
	Rate        text `json:"rate"`

	// Of an older receipt, where the percentage is an amount.
	Flat       text `json:"flat"`
	Percentage text `json:"percentage"`
}

// text is a JSON string, or a number digit for digit. Null is empty.
type text string

func (t *text) UnmarshalJSON(raw []byte) error {
	switch {
	case raw[0] == '"' && bytes.IndexByte(raw, '\\') < 0:
		*t = text(raw[1 : len(raw)-1])
	case raw[0] == '"':
		return json.Unmarshal(raw, (*string)(t))
	case raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9':
		*t = text(raw)
	case raw[0] != 'n':
		return fmt.Errorf("%.40s stands where text or a number should", raw)
	}
	return nil
}
