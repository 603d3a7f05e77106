package e2e

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strconv"
)

const fileType = "application/pdf"

// files are what a store or a gateway might take for something else.
var files = func() map[string][]byte {
	noise := make([]byte, 1<<20+1<<10) // Past this size the API links to S3.
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return map[string][]byte{
		"empty": {}, "text": []byte("\ufeff\x00<é>\r\n\u2028"), "json": []byte(`{"$file": 1.10}`), "small": noise[:4<<10], "large": noise,
	}
}()

// serveFile gives a file, and takes back only the same bytes with the same type.
func serveFile(w http.ResponseWriter, r *http.Request, body []byte) {
	want := files[path.Base(r.URL.Path)]
	if r.Method == http.MethodGet {
		w.Header().Set("Content-Type", fileType)
		_, _ = w.Write(want)
	} else if !bytes.Equal(body, want) || r.Header.Get("Content-Type") != fileType {
		http.Error(w, "the file has changed", http.StatusUnprocessableEntity)
	}
}

// relayFiles fetches each file, restarts, and in a replay sends it on through set, foreach and call.
func relayFiles(c client, shop *shop, restart func() client) {
	names := slices.Sorted(maps.Keys(files))
	run := c.start("relay-files", string(encode(fields{"names": names})))
	c.expect(c.await(run, "failed"), "error.step", `"open"`)
	c = restart()
	shop.mend()
	c.replay(run)
	output := c.await(run, "succeeded").Get("output").Array()
	if len(output) != len(names) {
		c.Fatalf("the output is %v", output)
	}
	for i, name := range names {
		if requests, _ := shop.books("/files/" + name); requests != 2 {
			c.Errorf("one fetch and one send of %s took %d requests", name, requests)
		}
		c.expect(output[i], "bytes", strconv.Itoa(len(files[name])))
		response, data := c.exchange(http.StatusOK, "GET", output[i].Get("$file").Str, "")
		query, sentAs, disposition := response.Request.URL.Query(), response.Header.Get("Content-Type"), response.Header.Get("Content-Disposition")
		linked := query.Has("X-Amz-Signature")
		if linked { // S3 answers with the headers that the link asks for, and moto does not.
			sentAs, disposition = query.Get("response-content-type"), query.Get("response-content-disposition")
		}
		if !bytes.Equal(data, files[name]) || sentAs != fileType || disposition != "attachment" {
			c.Errorf("%s came back as %d bytes of %s, with the disposition %q", name, len(data), sentAs, disposition)
		}
		if linked != (c.signed && name == "large") {
			c.Errorf("%s came from %s", name, response.Request.URL)
		}
	}
}
