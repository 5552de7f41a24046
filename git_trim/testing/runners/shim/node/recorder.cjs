// What git trim asks for, and the records that runners/records.py reads.
'use strict';

const { appendFileSync, readFileSync } = require('fs');
const path = require('path');

const request = JSON.parse(readFileSync(process.env.GIT_TRIM_NODE, 'utf8'));
const timesSeen = new Map();

function write(records) {
  const field = (text) => String(text).replace(/[\0-\x1f]/g, '?');
  try {
    appendFileSync(request.records, records.map((one) => one.map(field).join('\t') + '\n').join(''));
  } catch (error) {
    // A test has used up the descriptors or dropped its rights. It must not notice.
  }
}

function startSession(runner) {
  process.env.GIT_TRIM_NODE_SESSION = runner;
  write([['session', runner]]);
}

function inTree(file) {
  return path.relative(request.tree, file);
}

// Two tests may have one title, and the failure of one must not excuse the other's.
function testName(file, titles) {
  const name = titles.length ? `${inTree(file)}::${titles.join(' > ')}` : inTree(file);
  timesSeen.set(name, (timesSeen.get(name) || 0) + 1);
  return timesSeen.get(name) > 1 ? `${name} (${timesSeen.get(name)})` : name;
}

// Jest and Vitest describe a file's tests alike. Returns their names.
function writeResults(runner, file, tests, fileFailed) {
  const results = tests.map((test) => [
    'result',
    runner,
    test.status,
    testName(file, [...test.ancestorTitles.filter(Boolean), test.title]),
  ]);
  if (fileFailed && !tests.some((test) => test.status === 'failed')) {
    results.push(['result', runner, 'failed', testName(file, [])]);
  }
  write(results);
  return results.filter((one) => /passed|failed/.test(one[2])).map((one) => one[3]);
}

// Starting a file is most of the cost of its tests, so whole files are selected.
function selectedFiles() {
  const files = request.only_tests.map((name) => path.join(request.tree, name.split('::')[0]));
  return [...new Set(files)];
}

function hasOption(pattern) {
  return process.argv.slice(2).some((word) => pattern.test(word));
}

// Ours come last, but before a `--`.
function addOptions(options) {
  const end = process.argv.indexOf('--', 2);
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...options);
}

function replaceBail() {
  const at = process.argv.findIndex((word) => /^(--bail(=.*)?|-b)$/.test(word));
  if (at >= 0) process.argv.splice(at, /^\d+$/.test(process.argv[at + 1]) ? 2 : 1);
  addOptions([`--bail=${request.fail_fast ? 1 : 0}`]);
}

// Whether the project measures coverage itself, or would fail by a threshold if we did.
function hasOwnCoverage(configFile, sign) {
  const { readdirSync } = require('fs');
  const files = readdirSync('.').filter((name) => configFile.test(name));
  const isConfigured = files.some((name) => sign.test(readFileSync(name, 'utf8')));
  return isConfigured || hasOption(/^(--coverage|--collectCoverage|--config|-c$)/);
}

// The watched files below this project, as globs from its folder.
function watchedGlobs() {
  const files = Object.keys(request.watched).map((one) => path.join(request.tree, one));
  const inside = files.map((file) => path.relative('.', file)).filter((one) => !/^\.\./.test(one));
  return inside.map((file) => file.replace(/[()[\]{}*?!]/g, '\\$&'));
}

module.exports = {
  addOptions,
  hasOption,
  hasOwnCoverage,
  inTree,
  replaceBail,
  request,
  selectedFiles,
  startSession,
  testName,
  watchedGlobs,
  write,
  writeResults,
};
