/** The sum of price times quantity over all lines. No lines give 0. */
exports.total = (lines) => lines.map((line) => line.price * line.quantity).reduce((a, b) => a + b);
