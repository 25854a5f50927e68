import { remember } from '../../base/collections.ts';
import { isLoopback } from '../../base/proxy.ts';
import { sha256 } from '../../base/sha256.ts';
import { type Json, listAt, textAt, textsAt } from '../../repo/json.ts';
import { searchFor } from '../kustomize/regex.ts';
import { unpack } from './archive.ts';
import { registryLogin } from './credentials.ts';
import type { HttpResponse } from './http.ts';
import { bodyOf, download, request } from './http.ts';
import { AbsentError } from './source.ts';
import type { Fetched, OciSource } from './types.ts';
import { highestMatch, isExactVersion, pinOf } from './versions.ts';

const MANIFESTS = 'application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json';
const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
const REFERENCE =
  /^oci:\/\/([\w.:[\]-]+)\/([a-z\d][\w.-]*(?:\/[a-z\d][\w.-]*)*)\/?(?::([\w.+-]+))?(?:@(sha256:[\da-f]{64}))?$/;
const DIGEST = /^sha256:[\da-f]{64}$/;

export async function fetchArtifact(source: OciSource, signal: AbortSignal): Promise<Fetched> {
  const [, host, name, tagInUrl, digestInUrl] = REFERENCE.exec(source.url) ?? [];
  if (!host || !name) throw new Error('the URL is not of the form oci://host/repository');
  const registry = new Registry(host, name, !!source.insecure, signal);
  const digest = source.digest || digestInUrl;
  const tag = tagInUrl ?? (source.semver ? undefined : source.tag || 'latest');
  const reference = digest ?? tag?.replace('+', '_') ?? (await registry.tagFor(source.semver, source.semverFilter));
  if (!DIGEST.test(reference) && !/^\w[\w.-]*$/.test(reference)) throw new Error('the tag or digest is malformed');
  const layers = listAt(jsonOf(await registry.content('manifests', reference)), 'layers');
  const ofType = (type: string): Json | undefined => layers.find((each) => textAt(each, 'mediaType') === type);
  const layer = textAt(source.mediaType ? ofType(source.mediaType) : (ofType(CHART_LAYER) ?? layers[0]), 'digest');
  if (!layer || !DIGEST.test(layer)) throw new Error(`the artifact has no ${source.mediaType ?? 'content'} layer`);
  const files = await unpack(await registry.content('blobs', layer));
  return { files, pinned: digest ? 'content' : pinOf(tag ?? source.semver), chart: !!ofType(CHART_LAYER) };
}

class Registry {
  #base: URL;
  #authorization?: string;
  #answered = false;
  readonly #responses = new Map<string, Promise<HttpResponse>>();

  constructor(
    host: string,
    name: string,
    private readonly insecure: boolean,
    private readonly signal: AbortSignal,
  ) {
    this.#base = new URL(`https://${host.replace(/^(index\.)?docker\.io$/, 'registry-1.docker.io')}/v2/${name}/`);
  }

  async content(type: 'manifests' | 'blobs', reference: string): Promise<Buffer> {
    const bytes = bodyOf(await this.#get(`${type}/${reference}`));
    if (DIGEST.test(reference) && reference !== `sha256:${sha256(bytes)}`)
      throw new Error(`the download does not match its digest ${reference}`);
    return bytes;
  }

  /** An exact version is tried as a tag first, since a list of tags can be long, rationed or forbidden. */
  async tagFor(range: string | undefined, filter?: string): Promise<string> {
    const exact = !filter && isExactVersion(range) && range?.replace(/^=?\s*/, '').replace('+', '_');
    if (exact && (await this.#get(`manifests/${exact}`)).status !== 404) return exact;
    const pages: string[][] = [];
    for (let query: string | undefined = '?n=1000'; query; ) {
      const response = await this.#get(`tags/list${query}`);
      pages.push(textsAt(jsonOf(bodyOf(response)), 'tags'));
      query = /<[^?>]*(\?[^>]*)>;\s*rel="?next/.exec(response.header('link'))?.[1];
    }
    const tags = filter ? pages.flat().filter(searchFor(filter)) : pages.flat();
    const tag = highestMatch(tags, range);
    if (!tag) throw new AbsentError(`no tag matches ${range}`);
    return tag;
  }

  #get(path: string): Promise<HttpResponse> {
    return remember(this.#responses, path, () => this.#ask(path));
  }

  async #ask(path: string): Promise<HttpResponse> {
    const send = (): Promise<HttpResponse> => {
      const headers = { accept: MANIFESTS, ...(this.#authorization && { authorization: this.#authorization }) };
      return request(new URL(path, this.#base), { signal: this.signal, headers });
    };
    // HTTPS comes first even so: a repository must not be able to send the user's login in the clear.
    const response = await send().catch((error) => {
      if (this.#answered || !(this.insecure || isLoopback(this.#base))) throw error;
      this.#base = new URL(this.#base.href.replace('https:', 'http:'));
      return send();
    });
    this.#answered = true;
    if (response.status !== 401 || response.url.origin !== this.#base.origin) return response;
    this.#authorization = await this.#answer(response.header('www-authenticate'));
    return send();
  }

  async #answer(challenge: string): Promise<string> {
    const { host } = this.#base;
    const login = await registryLogin(host, this.signal);
    const basic = login && 'authorization' in login ? login : undefined;
    const field = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? '';
    if (!/^bearer /i.test(challenge)) {
      if (!basic) throw new Error(`${host} asks for a login; run helm registry login or docker login`);
      return basic.authorization;
    }
    const realm = new URL(field('realm'));
    const scope = { service: field('service'), scope: `repository:${this.#base.pathname.slice(4, -1)}:pull` };
    const grant = { grant_type: 'refresh_token', client_id: 'coldstart', ...scope };
    const form =
      login && 'identityToken' in login
        ? new URLSearchParams({ ...grant, refresh_token: login.identityToken })
        : undefined;
    if (!form) for (const [key, value] of Object.entries(scope)) realm.searchParams.set(key, value);
    const answer = jsonOf(await download(realm, { signal: this.signal, headers: basic, form }));
    return `Bearer ${textAt(answer, 'token') ?? textAt(answer, 'access_token')}`;
  }
}

function jsonOf(body: Buffer): Json {
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new Error('the server does not answer as an OCI registry does');
  }
}
