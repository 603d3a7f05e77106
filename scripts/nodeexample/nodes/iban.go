package nodes

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/reprise/reprise/shared/node"
)

type account struct {
	IBAN string `json:"iban"`
}

var ibanShape = regexp.MustCompile(`^[A-Z]{2}\d{2}[A-Z\d]{11,30}$`)

// checkIBAN gives an account number as banks take it, or fails for one that has a typo.
var checkIBAN = node.Define("check-iban", func(_ context.Context, _ node.Call, in account) (account, error) {
	iban := strings.ToUpper(strings.Join(strings.Fields(in.IBAN), ""))
	if !ibanShape.MatchString(iban) || remainder(iban[4:]+iban[:4]) != 1 {
		return account{}, node.Fail(node.BadRequest, fmt.Errorf("%q is not an IBAN", in.IBAN))
	}
	return account{IBAN: iban}, nil
})

// remainder reads A as 10, B as 11 and so on, and divides the whole number by 97.
func remainder(text string) (rest int64) {
	for _, letter := range text {
		value, _ := strconv.ParseInt(string(letter), 36, 64) // The shape has only letters and digits.
		if rest *= 10; value >= 10 {
			rest *= 10
		}
		rest = (rest + value) % 97
	}
	return rest
}
