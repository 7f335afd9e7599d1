import { expect, test } from "vitest";
import { type Draft, requestText } from "./request";

test.each([
  ['{"b": 1, "a": 2}', '{"b": 1, "a": 2}'],
  ["{not json", '"{not json"'],
  ["42", '"42"'],
])("the state %s is sent as %s", (typed, sent) => {
  expect(requestText(typed, "relevance")).toBe(`{"state":${sent},"preset":"relevance"}`);
});

test("questions and labels keep their order, numeric ones too", () => {
  const drafts: Draft[] = [
    { id: 0, name: "2", type: "choice", instructions: "Which?", options: "9: late: very\n\n 10:30 " },
    { id: 1, name: "1", type: "noul", instructions: 'Is it "on"?', options: "left over" },
  ];
  expect(requestText("s", drafts)).toBe(
    '{"state":"s","questions":{"2":{"type":"choice","instructions":"Which?","criteria":{"9":"late: very","10:30":null}},' +
      '"1":{"type":"noul","instructions":"Is it \\"on\\"?"}}}',
  );
});
