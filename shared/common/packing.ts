/** A list that is sent again and again. An item that is as it was last time travels as its key alone. */
export type Packed<Item> = (string | [key: string, item: Item])[];

export class Packer<Item> {
  #sent = new Map<string, { item: Item; text: string }>();

  /** Items are never changed in place, so the same object is not serialised again. */
  pack(items: [key: string, item: Item][]): Packed<Item> {
    const before = this.#sent;
    this.#sent = new Map();
    return items.map(([key, item]) => {
      const last = before.get(key);
      const text = last?.item === item ? last.text : JSON.stringify(item);
      this.#sent.set(key, { item, text });
      return text === last?.text ? key : [key, item];
    });
  }
}

/** An unchanged item stays the same object, which spares whoever renders or judges it. */
export class Unpacker<Item> {
  #known = new Map<string, Item>();

  /** Leaves out any item whose sending it missed. */
  unpack(packed: Packed<Item>): Map<string, Item> {
    const before = this.#known;
    this.#known = new Map();
    for (const entry of packed) {
      const [key, item] = typeof entry === 'string' ? [entry, before.get(entry)] : entry;
      if (item !== undefined) this.#known.set(key, item);
    }
    return this.#known;
  }
}

export function hasChanges(packed: Packed<unknown>): boolean {
  return packed.some((entry) => typeof entry !== 'string');
}
