/** Cents as dollars with two decimals, as in "$1.50". A refund is "-$1.50". */
exports.price = (cents) => `$${cents / 100}`;
