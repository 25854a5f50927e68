export interface Reference {
  readonly repository: string;
  /** The last part of `repository`. */
  readonly name: string;
  readonly tag?: string;
  readonly digest?: string;
}

/** An image or an OCI address, written as `repository[:tag][@digest]`. A colon before a slash is a port's. */
export function splitReference(text: string): Reference {
  const start = text.lastIndexOf('/') + 1;
  const [, name = '', tag, digest] = /^([^:@]*)(?::([^@]*))?(?:@(.*))?$/s.exec(text.slice(start)) ?? [];
  return { repository: text.slice(0, start) + name, name, tag: tag || undefined, digest: digest || undefined };
}

/** An `oci://` address with a chart's name after its host. */
export const isOciChart = (address: string): boolean => /^oci:\/\/.+\/[^/]+$/.test(address);
