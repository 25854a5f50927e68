// Writes commands for a person to paste. No secret value goes into them.

import { ifReadable } from '../../base/errors.ts';
import { namesSecretKind } from '../../kube/secret-paths.ts';
import { isCredential } from '../../render/applied-sources.ts';
import { blankFor, hasPlaceholder, isOnlyPlaceholders, shellQuoted } from '../../render/placeholders.ts';
import { type Json, objectAt, textAt, valueAt, withValue } from '../../repo/json.ts';
import { parseYaml, toYaml } from '../../repo/yaml.ts';

/** In a command that is itself one argument, as of `ssh` or `sh -c`. */
const LITERAL_OF_SECRET = /(?<=\bcreate\s+secret\b.*)(--from-literal[= ]["']?([\w.-]+)=)("[^"]*"|'[^']*'|[^\s"']+)/gs;

export const pastedWords = (words: readonly string[]): string =>
  words.map((word, index) => shellQuoted(maskedWord(word, words[index - 1] ?? '', words))).join(' ');

function maskedWord(word: string, previous: string, words: readonly string[]): string {
  if (/^--[\w-]+$/.test(previous) && !word.startsWith('-') && isCredential(previous, word))
    return blankFor(previous.slice(2));
  if (previous === '-p' && /helm|flux/.test(words[0] ?? '') && !hasPlaceholder(word)) return blankFor('password');
  if (!/[=:]/.test(word)) return word;
  if (/^(-u|--user)$/.test(previous) && words.includes('curl')) return withoutPassword(word);
  if (words.includes('patch') && words.some((each) => /^secrets?(\/|$)/.test(each)) && /data\b/i.test(word))
    return (/^(-p|--patch)=/.exec(word)?.[0] ?? '') + blankFor('patch');
  const isLiteral = words.includes('secret') && (previous === '--from-literal' || word.startsWith('--from-literal='));
  return isLiteral ? withoutLiteral(word) : withBlanksForSecrets(word);
}

function withoutLiteral(word: string): string {
  const [, start, key = '', value = ''] = /^((?:--from-literal=)?([^=]+)=)(.*)$/s.exec(word) ?? [];
  return isOnlyPlaceholders(value) ? word : start + blankFor(key);
}

const withoutPassword = (login: string): string =>
  login.replace(/:(.+)/s, (whole, password) => (hasPlaceholder(password) ? whole : `:${blankFor('password')}`));

function withBlanksForSecrets(text: string): string {
  if (namesSecretKind(text)) return withoutSecretData(text);
  const blanked = (whole: string, start: string, name: string, value: string): string =>
    isOnlyPlaceholders(value.replace(/["']/g, '')) || /^["']?\$/.test(value) ? whole : start + blankFor(name);
  return text
    .replace(/(Authorization: *(?:(?:Bearer|Basic|token) +)?)([^\s"']+)/gi, (whole, start, value) =>
      blanked(whole, start, 'token', value),
    )
    .replace(LITERAL_OF_SECRET, (whole, start, key, value) => blanked(whole, start, key, value))
    .replace(/(:\/\/[^\s/:@]+:)([^\s/@]+)@/g, (whole, start, password) =>
      hasPlaceholder(password) ? whole : `${start}${blankFor('password')}@`,
    )
    .replace(/(?<![\w.-])([\w.-]+)(=(?![\w.-]+=)|"?: +)([^,\n]+)/g, (whole, key, sign, value) =>
      isCredential(key, value) ? key + sign + blankFor(key.replace(/^-+/, '')) : whole,
    );
}

function withoutSecretData(text: string): string {
  const parsed = ifReadable(() => parseYaml(text, 'kubectl'));
  if (!parsed || parsed.error) return blankFor('manifests');
  const masked = (object: Json, field: string): Json =>
    Object.entries(objectAt(object, field)).reduce(
      (result, [key, value]) =>
        isOnlyPlaceholders(String(value)) ? result : withValue(result, [field, key], blankFor(key)),
      object,
    );
  return parsed.documents
    .map(({ value }) => (textAt(value, 'kind') === 'Secret' ? ['data', 'stringData'].reduce(masked, value) : value))
    .map((value) =>
      namesSecretKind(JSON.stringify(valueAt(value, 'items') ?? '')) ? `${blankFor('manifests')}\n` : toYaml(value),
    )
    .join('---\n');
}

/** A command that prints the text. */
export function pastedText(text: string): string {
  const safe = withBlanksForSecrets(text).replace(/\n$/, '');
  const body = hasPlaceholder(safe) ? safe.replace(/[$`\\]/g, '\\$&') : safe;
  let marker = 'EOF';
  while (body.split('\n').includes(marker)) marker += '_';
  return `cat <<${hasPlaceholder(safe) ? marker : `'${marker}'`}\n${body}\n${marker}`;
}

/** A here-document's text follows the whole line that starts it. */
export function piped(first: string, then: string): string {
  return first.startsWith('cat <<') ? first.replace('\n', () => ` ${then}\n`) : `${first} ${then}`;
}

/** In a whole command that takes a secret, blanks out any literal text that is printed into it. */
export function withoutPrintedSecrets(command: string): string {
  if (!/\bcreate secret\b|password-stdin/.test(command)) return command;
  return command
    .replace(/^(cat <<'?(EOF_*)'?.*\n)[\s\S]*?\n\2$/gm, '$1<secret>\n$2')
    .replace(/\b(?:echo|printf)(?: (?:'[^']*'|\\'|[\w@%+=:,./-])+)+(?= [|>]|\))/g, "printf %s '<secret>'");
}
