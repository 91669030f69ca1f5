/** @template {string} Name */
export class Events {
  /** @type {[Name[], () => unknown][]} */
  #listeners = [];

  /**
   * @param {Name[]} names
   * @param {() => unknown} listener
   */
  on(names, listener) {
    this.#listeners.push([names, listener]);
  }

  /** @param {Name} name */
  emit(name) {
    for (const [names, listener] of this.#listeners) if (names.includes(name)) listener();
  }
}
