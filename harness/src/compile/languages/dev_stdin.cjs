// Loaded first where the system has no /dev/stdin, which is how most solutions read their input.
const fs = require("fs");
const { readFileSync, createReadStream } = fs;
fs.readFileSync = (path, ...rest) => readFileSync(path === "/dev/stdin" ? 0 : path, ...rest);
fs.createReadStream = (path, ...rest) =>
  path === "/dev/stdin" ? process.stdin : createReadStream(path, ...rest);
require("module").syncBuiltinESMExports();
