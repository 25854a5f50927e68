import type { JsonObject } from '../../repo/json.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import type { OutsideNeed } from '../placeholders.ts';
import type { AddressMove, AddressRemoval } from './addresses.ts';
import type { HclBlock } from './syntax.ts';

/** One instance of a `resource` or `data` block, or the call of a module that is not in the repository. */
export interface TerraformResource {
  /** As Terraform prints it: `module.apps.helm_release.this["dns"]`. */
  readonly address: string;
  readonly mode: 'resource' | 'data' | 'module';
  /** For a module, its source. */
  readonly type: string;
  /** Its arguments. A nested block is a list of objects, and what is not known yet is a placeholder. */
  readonly values: JsonObject;
  /** For the positions of its arguments. */
  readonly block: HclBlock;
  readonly origin: Origin;
  /** The addresses that its arguments read, through any locals, variables and outputs. */
  readonly references: readonly string[];
  /** The addresses that `depends_on` names, on it and on the modules around it. */
  readonly dependsOn: readonly string[];
  readonly needs: readonly OutsideNeed[];
  /** Why there may be none of it, or several: a `count` or `for_each` that cannot be worked out. */
  readonly doubt?: string;
}

export interface TerraformConfiguration {
  /** Each comes after all that it refers to or depends on. */
  readonly resources: readonly TerraformResource[];
  readonly files: readonly SourceFile[];
  /** The `resource` blocks, with or without instances, by their addresses without keys. */
  readonly blocks: ReadonlyMap<string, HclBlock>;
  readonly moves: readonly AddressMove[];
  readonly removals: readonly AddressRemoval[];
  /** The folders of the local modules that it calls. */
  readonly modules: ReadonlySet<string>;
  /** The paths of the files that its expressions read. */
  readonly inputs: ReadonlySet<string>;
  /** The one that `chooseVariables` has picked. */
  readonly variableFile?: string;
  /** Files that are not valid HCL, or are past a limit. */
  readonly unread: readonly { readonly why: string; readonly origin: Origin }[];
  /** The variables that have no default, and that no file sets. */
  readonly required: readonly OutsideNeed[];
  /** The known values of sensitive variables. */
  readonly secrets: readonly string[];
}

export interface TerraformOptions {
  /** Picks among the variable files that are not loaded by themselves. What the others set is unknown. */
  readonly chooseVariables?: (paths: readonly string[]) => string | undefined;
}
