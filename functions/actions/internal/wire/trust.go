package wire

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

const certificatesVariable = "SSL_CERT_FILE"

// DefaultTLS trusts the system's authorities and those in SSL_CERT_FILE. Go by itself passes over
// that variable on macOS and Windows, and over a file that it cannot read everywhere.
func DefaultTLS() (*tls.Config, error) {
	path := os.Getenv(certificatesVariable)
	if path == "" {
		return &tls.Config{}, nil
	}
	certificates, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", certificatesVariable, err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s: %s holds no certificate in PEM form", certificatesVariable, path)
	}
	return &tls.Config{RootCAs: roots}, nil
}
