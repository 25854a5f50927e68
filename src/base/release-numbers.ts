// A program's release as one number, 100 × major + minor, so that 2.14 is 214.

/** The minor versions of Helmfile 0 went past 99. */
export const releaseNumber = (major?: string, minor?: string): number =>
  100 * Number(major) + Math.min(Number(minor), 99);

export function releaseNumberOf(version: string | undefined): number | undefined {
  const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(version ?? '') ?? [];
  return major ? releaseNumber(major, minor) : undefined;
}

export const releaseName = (release: number): string => `${Math.floor(release / 100)}.${release % 100}`;
