// Vitest: options, and its JSON report, which has changed less than its reporters' interface.
'use strict';

const { existsSync, readFileSync } = require('fs');
const path = require('path');
const recorder = require('./recorder.cjs');

const CONFIG = /^vite(st)?\.(config|workspace)\./;
const OWN_COVERAGE = /\bcoverage\b[^]*\b(thresholds|enabled)\b/;

function join() {
  recorder.startSession('vitest');
  recorder.replaceBail();
  const ours = path.join(path.dirname(recorder.request.records), `vitest-${process.pid}`);
  if (!recorder.hasOption(/^--outputFile(=|$|\.json)/)) {
    const usual = recorder.hasOption(/^--reporter/) ? [] : ['--reporter=default'];
    recorder.addOptions([...usual, '--reporter=json', `--outputFile.json=${ours}.json`]);
    process.on('exit', () => writeResults(`${ours}.json`));
  }
  const files = recorder.selectedFiles();
  if (files.length) {
    const allowsNone = recorder.hasOption(/^--passWithNoTests/) ? [] : ['--passWithNoTests'];
    recorder.addOptions([...allowsNone, ...files]);
  }
  mapLines(ours);
}

function writeResults(report) {
  if (!existsSync(report)) return;
  for (const file of JSON.parse(readFileSync(report, 'utf8')).testResults) {
    recorder.writeResults('vitest', file.name, file.assertionResults, file.status === 'failed');
  }
}

// Only with a provider that the project has: Vitest would offer to install one.
function mapLines(folder) {
  const globs = recorder.watchedGlobs();
  const provider = ['v8', 'istanbul'].find((name) => isInstalled(`@vitest/coverage-${name}`));
  if (!globs.length || !provider || recorder.hasOwnCoverage(CONFIG, OWN_COVERAGE)) return;
  recorder.addOptions([
    '--coverage.enabled',
    `--coverage.provider=${provider}`,
    '--coverage.reporter=lcovonly',
    '--coverage.reportOnFailure',
    `--coverage.reportsDirectory=${folder}`,
    ...globs.map((glob) => `--coverage.include=${glob}`),
  ]);
  recorder.write([['report', path.join(folder, 'lcov.info'), process.cwd()]]);
}

function isInstalled(name) {
  try {
    return Boolean(require.resolve(name, { paths: [process.cwd()] }));
  } catch (error) {
    return false;
  }
}

module.exports = { join };
