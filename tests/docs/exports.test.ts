// Neither the compiler nor the linter reports an export that nothing imports.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');
const ENTRY_POINTS = ['src/index.ts', 'src/cli/program.ts', 'src/cli/load.ts'];

/** Their own files use these, and a test calls them directly. */
const OPEN_TO_TESTS = [
  'src/catalog/known-chart.ts: recordingOf',
  'src/cluster/apply/plan.ts: planFrom',
  'src/cluster/audit/index.ts: auditOf',
  'src/edit/crds/bundle.ts: withResources',
  'src/kube/authorizer.ts: permissionsIn',
];

function sourcesIn(folder: string) {
  const paths = readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.ts'),
  );
  return paths.map((path) => [`${folder}/${path}`, readFileSync(join(ROOT, folder, path), 'utf8')] as const);
}

function exportsOf(statement: ts.Statement): string[] {
  if (ts.isExportDeclaration(statement)) return statement.exportClause?.elements.map(({ name }) => name.text) ?? [];
  if (!statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword)) return [];
  const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
  return declarations.flatMap(({ name }) => name.elements?.map((each) => each.name.text) ?? name.text);
}

/** A module that is taken whole, or loaded late, is taken to give each name that the file has. */
function importsOf(file: ts.SourceFile): [from: string, names: string[]][] {
  const words = () => file.text.match(/\w+/g);
  const late = [...file.text.matchAll(/\bimport\('(\.[^']+)'\)/g)].map(([, from]) => [from, words()]);
  const early = file.statements.flatMap(({ moduleSpecifier, importClause, exportClause }) => {
    const bindings = importClause?.namedBindings ?? exportClause;
    if (!bindings || !moduleSpecifier) return [];
    const named = bindings.elements?.map(({ propertyName, name }) => (propertyName ?? name).text);
    const isListed = file.text.includes(`Object.values(${bindings.name?.text})`);
    return [[moduleSpecifier.text, named ?? (isListed ? ['*'] : words())]];
  });
  return [...early, ...late];
}

/** A type counts as used where its own file names it again, as in the signature of an exported function. */
function unusedExports(sources: readonly (readonly [path: string, text: string])[]): string[] {
  const files = sources.map(([path, text]) => ts.createSourceFile(path, text, ts.ScriptTarget.Latest));
  const used = new Set(
    files.flatMap((file) =>
      importsOf(file).flatMap(([from, names]) =>
        names.map((name) => `${relative('.', join(dirname(file.fileName), from))}: ${name}`),
      ),
    ),
  );
  return files
    .filter(
      ({ fileName }) => fileName.startsWith('src/') && !ENTRY_POINTS.includes(fileName) && !used.has(`${fileName}: *`),
    )
    .flatMap(({ fileName, statements, text }) =>
      statements.flatMap((statement) => {
        const isType = ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);
        return exportsOf(statement)
          .filter((name) => !isType || text.split(new RegExp(`\\b${name}\\b`)).length < 3)
          .map((name) => `${fileName}: ${name}`);
      }),
    )
    .filter((each) => !used.has(each));
}

it('finds an export that nothing imports', () => {
  const sources = [
    ['src/a.ts', 'export const used = 1, idle = 2; export function late() {} export type Idle = 1;'],
    ['src/b.ts', "import { used as one } from './a.ts'; const { late } = await import('./a.ts');"],
    ['src/c.ts', 'export function late() {}'],
  ] as const;
  expect(unusedExports(sources)).toEqual(['src/a.ts: idle', 'src/a.ts: Idle', 'src/c.ts: late']);
});

it('every export of src is used by src, or by a script that writes its data', () => {
  expect(unusedExports([...sourcesIn('src'), ...sourcesIn('scripts')]).sort()).toEqual(OPEN_TO_TESTS);
});
