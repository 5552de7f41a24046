// Jest: options, and a reporter that names the tests and maps lines for each test file.
'use strict';

const recorder = require('./recorder.cjs');

const OWN_COVERAGE = /coverageThreshold|collectCoverage["']?\s*:\s*(?!false)\S/;

class Reporter {
  onTestResult(test, result) {
    const { testFilePath, testResults, testExecError } = result;
    const names = recorder.writeResults('jest', testFilePath, testResults, testExecError);
    for (const [file, coverage] of Object.entries(result.coverage || {})) {
      const path = recorder.inTree(file);
      const watched = recorder.request.watched[path];
      if (!watched) continue;
      const lines = linesThatRan(coverage.data || coverage, watched).join(',');
      recorder.write([['loaded', path], ...names.map((name) => ['ran', path, name, lines])]);
    }
  }
}

// A line has run if something that starts on it has, or else the innermost thing around it.
function linesThatRan(coverage, watched) {
  const { SourceMap } = require('module');
  const map = coverage.inputSourceMap && new SourceMap(coverage.inputSourceMap);
  const lineOf = ({ line, column }) =>
    map ? map.findEntry(line - 1, column || 0).originalLine + 1 : line;
  const span = ({ start, end }, count) => ({ first: lineOf(start), last: lineOf(end), count });
  const spans = [
    ...Object.entries(coverage.statementMap).map(([id, place]) => span(place, coverage.s[id])),
    ...Object.entries(coverage.fnMap).map(([id, { loc }]) => span(loc, coverage.f[id])),
  ];
  return watched.filter((line) => {
    const around = spans.filter(({ first, last }) => first <= line && line <= last);
    if (!around.length || around.some(({ first, count }) => first === line && count)) return true;
    const size = ({ first, last }) => last - first;
    return around.sort((one, other) => size(one) - size(other) || one.count - other.count)[0].count;
  });
}

Reporter.join = function join() {
  recorder.startSession('jest');
  recorder.replaceBail();
  recorder.addOptions(['--reporters=default', `--reporters=${__filename}`]);
  const files = recorder.selectedFiles();
  if (files.length) {
    const byPath = recorder.hasOption(/^--runTestsByPath/);
    const patterns = files.map((file) => (byPath ? file : file.replace(/[^\w/-]/g, '\\$&') + '$'));
    // They go first, where no option that takes a list can swallow them.
    process.argv.splice(2, 0, ...patterns);
    recorder.addOptions(['--passWithNoTests', '--coverageThreshold={}']);
  }
  const globs = recorder.watchedGlobs();
  if (globs.length && !recorder.hasOwnCoverage(/^(jest\.config\.|package\.json$)/, OWN_COVERAGE)) {
    recorder.addOptions(['--coverage', '--coverageProvider=babel', '--coverageReporters=none']);
    recorder.addOptions(globs.map((glob) => `--collectCoverageFrom=${glob}`));
  }
};

module.exports = Reporter;
