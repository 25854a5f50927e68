// The addresses by which Terraform's state knows resources, and the blocks that say what became of an earlier one.
import type { HclBlock } from './syntax.ts';

/** A `moved` block. Both addresses start at the root module. */
export interface AddressMove {
  readonly from: string;
  readonly to: string;
}

/** A `removed` block. `from` has no keys, and `destroys` is absent where the block does not say. */
export interface AddressRemoval {
  readonly from: string;
  readonly destroys?: boolean;
}

const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const MODULE_CALL = String.raw`module\.[\w-]+(?:${KEY})?\.`;

/** The address of the block that an instance comes from. */
export const withoutKeys = (address: string): string => address.replace(new RegExp(KEY, 'g'), '');

/** The modules around a resource, such as `module.apps["dns"].`. */
export const modulesIn = (address: string): string => new RegExp(`^(?:${MODULE_CALL})*`).exec(address)?.[0] ?? '';

/** Whether `address` is `outer`, one of its instances, or a resource in it. */
export const isAtOrIn = (address: string, outer: string): boolean =>
  address.startsWith(outer) && /^($|[.[])/.test(address.slice(outer.length));

/** An argument that names an address, which is written and never evaluated. */
export function addressIn({ attributes, file }: HclBlock, name: string): string {
  const attribute = attributes.get(name);
  if (!attribute) return '';
  const { expression, offset, end } = attribute;
  const text = expression.type === 'literal' ? String(expression.value) : file.text.slice(offset, end);
  return text.replace(/^\w+\s*=/, '').replace(/("(?:[^"\\]|\\.)*")|\s/g, '$1');
}

/** Undefined where the block's `lifecycle` does not have that literal. */
export function lifecycleFlagOf({ blocks }: HclBlock, name: string): boolean | undefined {
  const written = blocks.find(({ type }) => type === 'lifecycle')?.attributes.get(name)?.expression;
  return written?.type === 'literal' ? String(written.value) === 'true' : undefined;
}

/** Where a chain of moves ends. */
export function movedAddress(address: string, moves: readonly AddressMove[]): string {
  const move = moves.find(({ from, to }) => {
    // Once either side has a key, the block is about one instance.
    const isOfInstance = from.endsWith(']') || to.endsWith(']');
    return isAtOrIn(address, from) && !(isOfInstance && address[from.length] === '[');
  });
  if (!move) return address;
  return movedAddress(
    move.to + address.slice(move.from.length),
    moves.filter((each) => each !== move),
  );
}

/** The resource or module call that holds `address`, in the innermost module that holds `other` too. */
export function blockApartFrom(address: string, other: string): string {
  const calls = modulesIn(address).match(new RegExp(MODULE_CALL, 'g')) ?? [];
  const scope =
    calls.map((_, index) => calls.slice(0, index + 1).join('')).findLast((each) => other.startsWith(each)) ?? '';
  return scope + (/^[\w-]+\.[\w-]+/.exec(address.slice(scope.length))?.[0] ?? '');
}
