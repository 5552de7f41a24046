// Seeing the watched lines run, through V8's own counters. Only files that run as they are
// written are mapped: a transpiled one is reported as unseen.
'use strict';

const { readFileSync } = require('fs');
const { fileURLToPath } = require('url');
const recorder = require('./recorder.cjs');

const { tree, watched } = recorder.request;
const sources = new Map();
let session;

function watch() {
  // Reading the counters resets them, which would spoil the project's own coverage.
  if (process.env.NODE_V8_COVERAGE) {
    recorder.write([['escaped', process.execPath]]);
    return;
  }
  try {
    session = new (require('inspector').Session)();
    session.connect();
  } catch (error) {
    session = undefined; // The first process of `node --test` has no inspector.
    noticeLoading();
    return;
  }
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  recorder.write([['opened', process.pid]]);
  process.on('exit', () => {
    credit([]);
    recorder.write([['closed', process.pid]]);
  });
  const loadsTheShim = (variable) => /^NODE_OPTIONS=.*preload\.cjs/.test(variable);
  noticeChildren((description, variables) => !variables.some(loadsTheShim));
}

// Give these tests the lines that have run since the last time.
function credit(tests) {
  if (!session) return;
  session.post('Profiler.takePreciseCoverage', (error, taken) => {
    for (const script of error ? [] : taken.result) {
      const file = script.url.startsWith('file://') ? fileURLToPath(script.url) : script.url;
      const path = file.startsWith('/') && recorder.inTree(file);
      if (!watched[path]) continue;
      const ranges = script.functions.flatMap((one) => one.ranges);
      const source = sourceOf(path, ranges);
      if (source === null) continue;
      const lines = linesThatRan(source, ranges, watched[path]).join(',');
      recorder.write((tests.length ? tests : ['']).map((test) => ['ran', path, test, lines]));
    }
  });
}

// A script's first count has a range for all of it.
function sourceOf(path, ranges) {
  if (!sources.has(path)) {
    const source = readFileSync(`${tree}/${path}`, 'utf8');
    const isAsWritten = ranges[0].startOffset === 0 && ranges[0].endOffset === source.length;
    sources.set(path, isAsWritten ? source : null);
    recorder.write([[isAsWritten ? 'loaded' : 'unseen', path]]);
  }
  return sources.get(path);
}

function linesThatRan(source, ranges, wanted) {
  const ran = new Uint8Array(source.length);
  const size = (range) => range.endOffset - range.startOffset;
  for (const range of ranges.sort((one, other) => size(other) - size(one))) {
    ran.fill(range.count ? 1 : 0, range.startOffset, range.endOffset);
  }
  const starts = [0];
  for (const line of source.split('\n')) starts.push(starts[starts.length - 1] + line.length + 1);
  return wanted.filter((line) => {
    for (let at = starts[line - 1]; at < starts[line] - 1; at++) {
      // What closes a block that did not run belongs to the block around it.
      if (ran[at] && !/[\s;,)\]}]/.test(source[at])) return true;
    }
    return false;
  });
}

// Record each child process that `escapes`, given its words and caller, and its variables.
function noticeChildren(escapes) {
  const processes = require('child_process');
  const notice = (program, words, variables) => {
    const frames = String(new Error().stack).split('\n').slice(1);
    const caller = frames.find((frame) => !frame.includes(__dirname) && !/[ (]node:/.test(frame));
    const description = [program, ...words, caller].join(' ');
    if (escapes(description, variables)) recorder.write([['escaped', program]]);
  };
  const { spawn } = processes.ChildProcess.prototype;
  processes.ChildProcess.prototype.spawn = function (options) {
    notice(options.file, options.args || [], options.envPairs || []);
    return spawn.call(this, options);
  };
  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    const original = processes[name];
    processes[name] = function (program, ...rest) {
      const { env = process.env, shell } = rest.find((one) => one && (one.env || one.shell)) || {};
      const variables = Object.entries(env).map((pair) => pair.join('='));
      notice(shell || name === 'execSync' ? 'sh' : program, rest.find(Array.isArray) || [], variables);
      return original.call(this, program, ...rest);
    };
  }
}

// In a tool such as a linter or an unknown runner, counting would only cost time.
function noticeLoading() {
  process.on('exit', () => {
    const paths = Object.keys(require.cache).map(recorder.inTree);
    recorder.write(paths.filter((path) => watched[path]).map((path) => ['unseen', path]));
  });
}

module.exports = { credit, noticeChildren, noticeLoading, watch };
