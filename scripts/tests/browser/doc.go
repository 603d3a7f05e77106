// Package browser holds only tests: they drive the console in headless Chromium, against the
// server that `reprise dev` runs.
//
// With -screenshots DIR, TestEveryPage also saves each page in light, in dark and on a phone.
package browser
