/** An item that can stand in one `Chain` at a time. */
export interface Linked<T extends Linked<T>> {
  chain: Chain<T> | undefined;
  previous: T | undefined;
  next: T | undefined;
}

/** A queue that an item can leave from the middle, at once and without a trace. */
export class Chain<T extends Linked<T>> {
  first: T | undefined;
  #last: T | undefined;

  /** Puts the item at the back, unless it is in this chain already. */
  push(item: T): void {
    if (item.chain === this) return;
    item.chain?.remove(item);
    item.chain = this;
    item.previous = this.#last;
    if (this.#last) this.#last.next = item;
    else this.first = item;
    this.#last = item;
  }

  remove(item: T): void {
    const { previous, next } = item;
    if (previous) previous.next = next;
    else this.first = next;
    if (next) next.previous = previous;
    else this.#last = previous;
    item.chain = item.previous = item.next = undefined;
  }
}
