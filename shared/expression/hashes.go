package expression

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"

	"github.com/google/uuid"
)

func toSHA256(e *evaluation, name string, args []any) any { return e.digest(name, sha256.New(), args) }

func toHMAC(e *evaluation, name string, args []any) any {
	return e.digest(name, hmac.New(sha256.New, e.hashed(name, args[0])), args[1:])
}

// digest takes the content, and the encoding if one was given.
func (e *evaluation) digest(user string, state hash.Hash, args []any) any {
	encode := hex.EncodeToString
	if len(args) > 1 {
		switch textOf(user, args[1]) {
		case "hex":
		case "base64":
			encode = base64.StdEncoding.EncodeToString
		default:
			panic(fmt.Errorf(`the last argument of %s must be "hex" or "base64"`, user))
		}
	}
	state.Write(e.hashed(user, args[0]))
	return e.built(encode(state.Sum(nil)))
}

// hashed refuses lists and objects: there are many ways to write one, and a signature holds for only one.
func (e *evaluation) hashed(user string, source any) []byte {
	switch source.(type) {
	case []any, map[string]any:
		panic(fmt.Errorf("%s needs a string or a file, not %s: write it with string() or toJSON(), and send that same text", user, describe(source)))
	}
	if isNumber(source) {
		source, _ = scalarText(source)
	}
	content := e.bytesOf(user, source)
	e.spend(hashCost + len(content))
	return content
}

func newUUID(e *evaluation, _ string, _ []any) any {
	e.spend(hashCost)
	if e.seed == "" {
		return e.built(uuid.NewString())
	}
	e.uuids++
	const randomVersion = 4
	return e.built(uuid.NewHash(sha256.New(), uuid.Nil, fmt.Appendf(nil, "%d %s", e.uuids, e.seed), randomVersion).String())
}
