// Spends most of its time in hot, and the rest in one of Node's own modules.
import { resolve } from "node:path";

function hot(rounds) {
  let state = 1;
  for (let i = 0; i < rounds; i++) state = (state * 31 + i) | 0;
  return state;
}

function viaLibrary(count) {
  let length = 0;
  for (let i = 0; i < count; i++) length += resolve("/a/b", `../c${i}`).length;
  return length;
}

let sum = 0;
for (const end = Date.now() + 1000; Date.now() < end; ) sum += hot(10_000_000) + viaLibrary(10_000);
console.log(sum);
