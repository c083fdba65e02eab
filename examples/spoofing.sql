-- A trader shows large orders on one side, trades on the other, and cancels them, all within two seconds.
-- A join of orders, fills and cancels would give this episode once for each pair of an order and a cancel.
SELECT * FROM orders MATCH_RECOGNIZE (
  PARTITION BY trader, symbol
  ORDER BY ts
  MEASURES FIRST(bait.ts) AS began, sum(bait.size) AS shown, sum(trade.size) AS traded, sum(pull.size) AS pulled
  PATTERN (bait+ trade+ pull+)
  WITHIN '2s'
  DEFINE bait AS event = 'new' AND size >= 5000 AND side = FIRST(bait.side),
         trade AS event = 'fill' AND side <> bait.side,
         pull AS event = 'cancel' AND side = bait.side
)
