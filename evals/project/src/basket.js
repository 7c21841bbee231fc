export function total(items) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}

export function withQuantity(item, quantity) {
  if (!Number.isInteger(quantity) || quantity < 1) {
    throw new RangeError(`quantity must be a whole number from 1, not ${quantity}`);
  }
  return { ...item, quantity };
}
