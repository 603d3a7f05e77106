input: {note: "<b>"}
mock:
  login: {headers: {Set-Cookie: ["id=session-1234; Path=/", "theme=dark"]}}
  fetch: {body: &scan {$read: scan.png, type: image/png}}
tests:
  - name: a file from disk is uploaded and mailed
    expect:
      output: {scan: *scan}
      steps:
        login: {output: {cookies: {id: "[secret]", theme: "[secret]"}}}
        fetch: {output: {body: {$read: scan.png}}}
      requests:
        fetch: {with: {headers: {Cookie: id=session-1234}}}
        upload: {same_key: true, with: {multipart: {kind: scan, page: {file: *scan, name: scan.png}}}}
        mail: {with: {cc: [bo@example.com], html: "<p>&lt;b&gt;</p>", attachments: [{file: {type: image/png, bytes: 1280}}]}}

  - name: a file in an output lasts through a careful step's hold
    mock:
      fetch: {output: {body: {$base64: /wA=, type: image/gif}}}
      upload: [{fail: timeout}, 201]
    expect: {status: failed, error: unknown_outcome, steps: {upload: unknown}}
    replay:
      - expect: {refused: resolve, preview: {unresolved: [upload]}}
      - allow_repeats: true
        expect:
          output: {scan: {type: image/gif, bytes: 2}}
          requests:
            upload: {count: 2, same_key: true, with: {multipart: {page: {file: {$base64: /wA=}}}}}
