// Reads {name: definition} on stdin, and writes {name: [finding]} from both validators of ASL.
import { text } from "node:stream/consumers";
import service from "amazon-states-language-service";
import validate from "asl-validator";

const language = service.getLanguageService({});
const findings = {};
for (const [name, definition] of Object.entries(JSON.parse(await text(process.stdin)))) {
  const document = service.TextDocument.create(`file:///${name}.asl.json`, "asl", 0, definition);
  const diagnostics = await language.doValidation(document, language.parseJSONDocument(document));
  findings[name] = [
    ...diagnostics.map((d) => `amazon-states-language-service: line ${d.range.start.line + 1}: ${d.message}`),
    ...validate(JSON.parse(definition)).errors.map((e) => `asl-validator: ${e.Message}`),
  ];
}
console.log(JSON.stringify(findings));
