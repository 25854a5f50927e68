// Tells the statements that only print or look. They are most of a script, and need not be followed.

import * as unbash from 'unbash';
import { remember } from '../../base/collections.ts';
import { INSTALLING_VERBS, usualNameOf } from '../../render/shell/programs.ts';
import { deletionBy } from './deletions.ts';
import { sleeps } from './polling.ts';

interface Outline {
  /** It may change a variable of its caller, a file or the cluster. */
  acts: boolean;
  /** It may leave the list that it is in. */
  jumps: boolean;
  readonly calls: Set<string>;
  readonly assigns: Set<string>;
  readonly locals: Set<string>;
}

const ACTS =
  /^(cd|pushd|popd|source|\.|eval|read|mapfile|readarray|shift|set|export|(ba|z)?sh|ssh|sops|tee|cp|mv|scp|curl|wget|make|just|task|mise|exec|sudo|env)$|[/$`]/;
const PRINTS = /^(echo|printf)$/;
const INSTALLING = new Set([...INSTALLING_VERBS.values()].flat());
const PREPARING =
  /^(apply-config|add|login|dep\w*|kubeconfig|wait|rollout|label|annotate|patch|taint)$|\.ya?ml$|\$\{?@/;

const outlines = new WeakMap<unbash.SyntaxNode, Outline>();

function outlineOf(root: unbash.SyntaxNode): Outline {
  return remember(outlines, root, () => {
    const outline: Outline = { acts: false, jumps: false, calls: new Set(), assigns: new Set(), locals: new Set() };
    const visit = (node: unbash.SyntaxNode): void => {
      if (node.type === 'Command') addCommand(outline, node);
      else if (node.type === 'While') outline.acts ||= sleeps(node.body);
      else if (node.type === 'Assignment') outline.assigns.add(node.name);
      else if (node.type === 'Redirect')
        outline.acts ||= /^&?>[>|]?$/.test(node.operator) && !node.target?.value.startsWith('/dev/');
      else outline.acts ||= node.type === 'Function' || (node.type === 'Default' && node.operator.endsWith('='));
      unbash.forEachChild(node, visit);
    };
    visit(root);
    return outline;
  });
}

function addCommand(outline: Outline, { name, args }: unbash.Command): void {
  const program = name?.text ?? '';
  const words = args.map((each) => (each.type === 'Word' ? each.value : each.name));
  outline.calls.add(program);
  outline.jumps ||= /^(exit|return|break|continue)$/.test(program);
  outline.acts ||=
    ACTS.test(program) || (!PRINTS.test(program) && words.some((word) => INSTALLING.has(word) || PREPARING.test(word)));
  // A wrapper such as `timeout` may stand before the program.
  outline.acts ||= !PRINTS.test(program) && [program, ...words].some((word, at) => deletionBy(word, words.slice(at)));
  // The verb may be in a variable.
  outline.acts ||=
    INSTALLING_VERBS.has(usualNameOf(program)) &&
    !words.some((word) => /^(get|describe|logs|exec|delete|version|list)$/.test(word));
  if (program === 'local') for (const word of words) outline.locals.add(word);
}

/** `bodyOf` gives the function of a name. */
export function isInert(
  statement: unbash.SyntaxNode,
  bodyOf: (name: string) => unbash.SyntaxNode | undefined,
): boolean {
  const own = outlineOf(statement);
  if (own.acts || own.jumps || own.assigns.size > 0) return false;
  // A set's loop also visits what is added on the way.
  const names = new Set(own.calls);
  for (const name of names) {
    const body = bodyOf(name);
    if (!body) continue;
    const { acts, assigns, locals, calls } = outlineOf(body);
    if (acts || [...assigns].some((variable) => !locals.has(variable))) return false;
    for (const called of calls) names.add(called);
  }
  return true;
}
