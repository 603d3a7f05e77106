package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

func TestAFileIsSavedAndNeverShown(t *testing.T) {
	t.Parallel()
	const picture = `<svg xmlns="http://www.w3.org/2000/svg"><script>localStorage.ran = 1</script></svg>`
	s := newProject(t)
	s.write("drawing.yaml", `
steps: [{id: draw, set: {picture: "${{ file(toBase64(input.svg), 'image/svg+xml') }}"}}]
output: ${{ steps.draw.output }}`)
	s.write("framing.yaml", `steps: [{id: order, call: {workflow: drawing, input: "${{ input }}"}}]`)
	s.listen("sesame")
	b := openTab(t, s.start("framing", `{"svg": "`+strings.ReplaceAll(picture, `"`, `\"`)+`"}`, "succeeded").URL)
	b.fill("Token", "sesame")
	b.click("Continue")
	b.see("#step .files", "picture", "image/svg+xml")
	b.audit("inspector-files")

	folder := t.TempDir()
	if _, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}); err != nil {
		t.Fatal(err)
	}
	b.until("watch for blobs", `() => {
		const create = URL.createObjectURL;
		URL.createObjectURL = (blob) => { window.blobType = blob.type; return create(blob) };
		return true;
	}`)
	b.click("Download picture")
	s.await("the file, under a name that opens no browser", func() bool {
		saved, _ := os.ReadFile(filepath.Join(folder, "picture.bin"))
		return string(saved) == picture
	})
	b.until("see that nothing could run", `() => window.blobType === "application/octet-stream" && !localStorage.ran`)
}

func TestDataCannotPoseAsAFile(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	s.write("posing.yaml", `
steps:
  - id: pose
    set:
      real: ${{ file('AAEC', 'application/pdf') }}
      route: {$file: /v1/workflows, type: text/plain, bytes: 1}
      site: {$file: "${{ vars.SHOP }}/v1/runs/${{ run.id }}/files/a", type: text/plain, bytes: 1}
      climbing: {$file: "/v1/runs/${{ run.id }}/files/../../../workflows", type: text/plain, bytes: 1}
      dots: {$file: "/v1/runs/${{ run.id }}/files/..", type: text/plain, bytes: 1}
      other: {$file: /v1/runs/another/files/a, type: text/plain, bytes: 1}`)
	s.listen("")
	b := openTab(t, s.start("posing", `{}`, "succeeded").URL)
	b.see("#step", `"$file": "/v1/workflows"`)
	b.until("see downloads of the real file alone", `() => all(".files li").length > 0 && all(".files li code").every((name) => name.innerText === "real")`)
}

func TestAnEditSendsNoStandIn(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	s.write("signing.yaml", `
steps:
  - id: sign
    http:
      method: POST
      url: ${{ vars.SHOP }}/sign
      body: {qty: 1, pin: "${{ secrets.SHOP_HOOK }}", notes: [first, "${{ secrets.SHOP_HOOK }}"]}`)
	s.listen("")
	s.shop.answer("/sign", 400, "")
	b := openTab(t, s.start("signing", `{}`, "failed").URL)
	b.see("#step", `"pin": "[secret]"`, "stands for a secret")
	b.click("Edit first")
	b.click("Edit the input of sign")
	const field = "JSON of the input of sign"
	recorded := b.valueOf(field)
	b.fill(field, strings.Replace(recorded, "first", "second", 1))
	b.see("dialog [role=alert]", "would send the text [secret] at body.notes")
	b.count("dialog .primary:disabled", 1)

	s.shop.mend("/sign")
	b.fill(field, strings.Replace(recorded, `"qty": 1`, `"qty": 2`, 1))
	b.click("Replay")
	b.see("#run-status", "Succeeded")
	if sent := s.shop.got(t, "/sign", 2)[1].body; sent != `{"notes":["first","unused"],"pin":"unused","qty":2}` {
		t.Errorf("the replay sent %s", sent)
	}
}
