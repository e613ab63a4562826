// What each entry of the package exports, and every declaration in dist/ that those exports reach.
import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { SyntaxKind } from 'typescript/ast';
import { API, ModuleKind, SymbolFlags } from 'typescript/sync';

const DIST = 'dist/esm';

/** A declaration's text without its comments, its private members and the words that all of them start with. */
const textOf = (node) =>
  node
    .getText()
    .replace(/^ *(\/\*\*.*?\*\/|#private;|private [^\n]*)\n/gms, '')
    .replace(/ ?\/\*\*.*?\*\//gs, '')
    .replace(/, \n +/g, ', ')
    .replace(/^(export )?(declare )?/, '')
    .replace(/^type \w+ = [\w' |]{100,};$/, (union) => union.replaceAll(' | ', '\n    | '));

function namesIn(node, found = []) {
  if (node.kind === SyntaxKind.Identifier) found.push(node);
  node.forEachChild((child) => void namesIn(child, found));
  return found;
}

function report(program, entries) {
  const { checker } = program.getProject();
  const target = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const reached = new Set();

  const lists = entries.map(([entry, file]) => {
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
    const names = exported.map((symbol) => {
      reached.add(target(symbol));
      return `    ${target(symbol).flags & SymbolFlags.Value ? '' : 'type '}${symbol.name}`;
    });
    return [`entry '${entry}'`, ...names.sort()].join('\n');
  });

  const declarations = new Set();
  for (const symbol of reached) {
    for (const handle of symbol.declarations) {
      if (relative(DIST, handle.path).startsWith('..')) continue;
      const declared = handle.resolve();
      const node = declared.kind === SyntaxKind.VariableDeclaration ? declared.parent.parent : declared;
      if (node.parent?.kind !== SyntaxKind.SourceFile) continue;
      declarations.add(`${symbol.name}\n${textOf(node)}`);
      for (const used of checker.getSymbolAtLocation(namesIn(node))) if (used) reached.add(target(used));
    }
  }
  return [...lists, ...[...declarations].sort().map((keyed) => keyed.replace(/.*\n/, ''))];
}

export function typescriptReport() {
  const { name, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  const entries = Object.entries(exports)
    .filter(([, files]) => files.import)
    .map(([path, files]) => [name + path.slice(1), resolve(files.import.replace(/\.js$/, '.d.ts'))]);
  const api = new API({ cwd: process.cwd() });
  try {
    const roots = entries.map(([, file]) => file);
    return report(api.createProgram(roots, { module: ModuleKind.NodeNext, types: [] }), entries);
  } finally {
    api.close();
  }
}
