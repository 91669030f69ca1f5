// Loads a trace into Perfetto's trace processor, the WebAssembly one of its web interface, and runs SQL on it.
//
//     node query.mjs WEB_FOLDER TRACE QUERY...
//
// Prints a line of JSON for each query, {"columns": [...], "rows": [[...], ...]}, with every digit of each integer.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { runInThisContext } from "node:vm";

// Numbers from Perfetto's trace_processor.proto.
const STREAM = { message: 1 };
const RPC = { sequence: 1, method: 2, fatalError: 5, data: 101, query: 103, appended: 201, result: 203 };
const METHOD = { append: 1, finish: 2, query: 3 };
const APPENDED = { error: 2 };
const QUERY = { sql: 1 };
const RESULT = { columns: 1, error: 2, batches: 3 };
const BATCH = { types: 1, integers: 2, doubles: 3, strings: 5 };
const CELL = { integer: 2, double: 3, string: 4 };
const WIRE = { varint: 0, sized: 2 };

const PIECE_SIZE = 1 << 20;

class Reader {
  constructor(bytes) {
    this.rest = bytes;
  }

  take(size) {
    const taken = this.rest.subarray(0, size);
    this.rest = this.rest.subarray(size);
    return taken;
  }

  varint() {
    const digits = this.take(this.rest.findIndex((byte) => byte < 128) + 1);
    return digits.reduceRight((number, byte) => number * 128n + BigInt(byte % 128), 0n);
  }
}

// Every value of one length-delimited field of a message.
function fields(message, number) {
  const found = [];
  for (const reader = new Reader(message); reader.rest.length; ) {
    const tag = Number(reader.varint());
    const sizeOrValue = reader.varint();
    if (tag % 8 !== WIRE.sized) continue;
    const value = reader.take(Number(sizeOrValue));
    if (tag >> 3 === number) found.push(value);
  }
  return found;
}

const field = (message, number) => Buffer.concat(fields(message, number));

const varint = (number) => (number < 128 ? [number] : [128 + (number % 128), ...varint(number >>> 7)]);

// Takes an object from field numbers to numbers and buffers.
function encode(message) {
  const parts = Object.entries(message).flatMap(([number, value]) =>
    typeof value === "number"
      ? [Buffer.from([...varint(number * 8 + WIRE.varint), ...varint(value)])]
      : [Buffer.from([...varint(number * 8 + WIRE.sized), ...varint(value.length)]), value],
  );
  return Buffer.concat(parts);
}

function refuse(complaint) {
  if (complaint.length) throw new Error(`Perfetto: ${complaint}`);
}

// The engine is written for a web worker. Returns a function that sends it one request and gives the replies.
async function startEngine(folder) {
  globalThis.self = globalThis;
  globalThis.location = { href: "" };
  globalThis.importScripts = () => {};
  globalThis.XMLHttpRequest = class {
    open(method, name) {
      this.response = readFileSync(join(folder, name));
    }

    send() {}
  };
  runInThisContext(readFileSync(join(folder, "engine_bundle.js"), "utf8"));
  await nextTurn();

  const received = [];
  const port = { postMessage: (bytes) => received.push(Buffer.from(bytes)) };
  globalThis.onmessage({ data: port });
  let sequence = 0;
  return (method, payload = {}) => {
    const request = encode({ [RPC.sequence]: sequence++, [RPC.method]: method, ...payload });
    port.onmessage({ data: encode({ [STREAM.message]: request }) });
    const replies = fields(Buffer.concat(received.splice(0)), STREAM.message);
    replies.forEach((reply) => refuse(field(reply, RPC.fatalError)));
    return replies;
  };
}

function load(ask, trace) {
  for (const reader = new Reader(trace); reader.rest.length; ) {
    const [reply] = ask(METHOD.append, { [RPC.data]: reader.take(PIECE_SIZE) });
    refuse(field(field(reply, RPC.appended), APPENDED.error));
  }
  ask(METHOD.finish);
}

// Python's reader takes NaN and Infinity as they are.
const doubleAsJson = (number) => (Number.isInteger(number) ? number.toExponential() : String(number));

function cellsAsJson(batch) {
  const integers = new Reader(field(batch, BATCH.integers));
  const doubles = new Reader(field(batch, BATCH.doubles));
  const strings = field(batch, BATCH.strings).toString().split("\0").values();
  const writers = {
    [CELL.integer]: () => String(BigInt.asIntN(64, integers.varint())),
    [CELL.double]: () => doubleAsJson(doubles.take(8).readDoubleLE()),
    [CELL.string]: () => JSON.stringify(strings.next().value),
  };
  return Array.from(field(batch, BATCH.types), (type) => writers[type]?.() ?? "null");
}

function answer(ask, sql) {
  const replies = ask(METHOD.query, { [RPC.query]: encode({ [QUERY.sql]: Buffer.from(sql) }) });
  const results = replies.map((reply) => field(reply, RPC.result));
  results.forEach((result) => refuse(field(result, RESULT.error)));
  const columns = fields(results[0], RESULT.columns).map(String);
  const cells = results.flatMap((result) => fields(result, RESULT.batches)).flatMap(cellsAsJson);
  const rows = [];
  for (let at = 0; at < cells.length; at += columns.length) rows.push(`[${cells.slice(at, at + columns.length)}]`);
  return `{"columns":${JSON.stringify(columns)},"rows":[${rows}]}\n`;
}

const [folder, trace, ...queries] = process.argv.slice(2);
const print = process.stdout.write.bind(process.stdout);
// The engine's own log must not mix with the answers.
console.log = console.info = console.debug = console.error;
const ask = await startEngine(folder);
load(ask, readFileSync(trace));
for (const sql of queries) print(answer(ask, sql));
