package jsondoc

import (
	"math/big"
	"strconv"
	"strings"
)

// maxDigits bounds arithmetic: 1e999999999 is valid JSON, and a gigabyte when written out.
const maxDigits = 400

// Rat returns a number's exact value, or nil if v is no number or has hundreds of digits.
func (v *Value) Rat() *big.Rat {
	if !v.Is(Number) || len(v.Literal) > maxDigits {
		return nil
	}
	if _, exponent, ok := scientific(v.Literal); !ok || exponent > maxDigits || exponent < -maxDigits {
		return nil
	}
	exact, _ := new(big.Rat).SetString(canonicalNumber(v.Literal))
	return exact
}

// NewNumber returns the value of a decimal fraction, such as a sum of results of Rat.
func NewNumber(exact *big.Rat) *Value {
	places, _ := exact.FloatPrec()
	return &Value{Kind: Number, Literal: exact.FloatString(places)}
}

func canonicalNumber(literal string) string {
	digits, exponent, ok := scientific(literal)
	if !ok {
		return literal
	}
	return digits + "e" + strconv.FormatInt(exponent, 10)
}

// scientific rewrites a number as signed digits, with no zero at either end, and a power of ten.
func scientific(literal string) (digits string, exponent int64, ok bool) {
	mantissa, power, hasPower := strings.Cut(strings.ToLower(literal), "e")
	if hasPower {
		var err error
		if exponent, err = strconv.ParseInt(power, 10, 48); err != nil {
			return "", 0, false
		}
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	if digits = strings.TrimRight(padded, "0"); digits == "" {
		return "0", 0, true
	}
	exponent += int64(len(padded) - len(digits) - len(fraction))
	if negative {
		digits = "-" + digits
	}
	return digits, exponent, true
}
