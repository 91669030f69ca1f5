// The rows of `stats --tree` as the boxes of a flame graph.

/** @import {TreeRow} from "./reports.js" */

/**
 * @typedef {object} CallNode
 * @property {TreeRow | null} row null for the root, which stands for everything
 * @property {CallNode | null} parent
 * @property {CallNode[]} children the widest first
 * @property {number} depth
 * @property {number} start its place among its cousins, in the unit of `weight`
 * @property {number} weight its self time and that of everything inside it
 */

/**
 * @param {TreeRow[]} rows parents before their children
 * @returns {CallNode} the root
 */
export function buildCallTree(rows) {
  /** @type {CallNode} */
  const root = { row: null, parent: null, children: [], depth: 0, start: 0, weight: 0 };
  /** @type {Map<number | null, CallNode>} */
  const nodes = new Map([[null, root]]);
  for (const row of rows) {
    const parent = nodes.get(row.parent) ?? root;
    const node = { row, parent, children: [], depth: parent.depth + 1, start: 0, weight: row.self_ns };
    parent.children.push(node);
    nodes.set(row.id, node);
  }
  const ordered = [...nodes.values()];
  for (const node of ordered.toReversed()) if (node.parent) node.parent.weight += node.weight;
  for (const node of ordered) {
    let start = node.start;
    for (const child of node.children.sort((a, b) => b.weight - a.weight)) {
      child.start = start;
      start += child.weight;
    }
  }
  return root;
}
