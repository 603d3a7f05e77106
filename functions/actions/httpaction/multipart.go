package httpaction

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"mime"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"

	"github.com/reprise/reprise/functions/actions/internal/settings"
)

type part struct {
	header textproto.MIMEHeader
	data   []byte
}

func (o *outgoing) setMultipart(setting any) error {
	parts, err := readParts(setting)
	if err != nil {
		return err
	}
	// The writer makes only what stands between the parts, so their content is not copied.
	var between bytes.Buffer
	writer := multipart.NewWriter(&between)
	if err := writer.SetBoundary(boundaryOf(parts)); err != nil {
		return err
	}
	for _, p := range parts {
		if _, err := writer.CreatePart(p.header); err != nil {
			return err
		}
		o.body = append(o.body, piece{text: between.String()}, piece{data: p.data})
		between.Reset()
	}
	if err := writer.Close(); err != nil {
		return err
	}
	o.body = append(o.body, piece{text: between.String()})

	// People copy this header from a service's manual, where it lacks the boundary.
	mediaType, parameters, err := mime.ParseMediaType(o.header.Get("Content-Type"))
	if err != nil || !strings.HasPrefix(mediaType, "multipart/") {
		mediaType, parameters = "multipart/form-data", map[string]string{}
	}
	parameters["boundary"] = writer.Boundary()
	o.header.Set("Content-Type", mime.FormatMediaType(mediaType, parameters))
	return nil
}

// boundaryOf hashes the content, so no part can hold it, and a retry under the same key has the same bytes.
func boundaryOf(parts []part) string {
	hash := sha256.New()
	for _, p := range parts {
		hash.Write(p.data)
	}
	return hex.EncodeToString(hash.Sum(nil)[:20])
}

// readParts puts the files last, since some services, S3 among them, read no field after one.
func readParts(setting any) ([]part, error) {
	object, ok := setting.(map[string]any)
	if !ok {
		return nil, settings.Mismatch("multipart", "an object", setting)
	}
	var fields, files []part
	for _, name := range slices.Sorted(maps.Keys(object)) {
		for _, element := range settings.OneOrMany(object[name]) {
			var next part
			var err error
			if settings.IsUpload(element) {
				next, err = filePart(name, element)
				files = append(files, next)
			} else if element != nil {
				next, err = fieldPart(name, element)
				fields = append(fields, next)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return append(fields, files...), nil
}

func filePart(name string, element any) (part, error) {
	upload, err := settings.ReadUpload("multipart."+name, element)
	return part{data: upload.Data, header: textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition(name, cmp.Or(upload.Name, name))},
		"Content-Type":        {upload.Type},
	}}, err
}

func fieldPart(name string, element any) (part, error) {
	// mime/multipart escapes a name for its callers only beside a file's name.
	disposition := strings.TrimSuffix(multipart.FileContentDisposition(name, ""), `; filename=""`)
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if text, ok := settings.Scalar(element); ok {
		return part{header, []byte(text)}, nil
	}
	header.Set("Content-Type", jsonType)
	encoded, err := settings.JSON("multipart."+name, element)
	return part{header, encoded}, err
}
