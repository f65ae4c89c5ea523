// Reads an ANS-104 data item from standard input with arbundles, and prints what it makes of it.
const { DataItem } = require("@dha-team/arbundles");
const { createHash } = require("node:crypto");

const item = new DataItem(require("node:fs").readFileSync(0));
item.isValid().then((valid) => console.log(JSON.stringify({
  Valid: valid,
  ID: item.id,
  Owner: item.rawOwner.toString("hex"),
  Tags: item.tags.map((tag) => `${tag.name}=${tag.value}`).join(" "),
  Data: createHash("sha256").update(item.rawData).digest("hex"),
})));
