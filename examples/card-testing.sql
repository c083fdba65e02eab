-- A thief tries a stolen card on three or more small payments, and then spends.
SELECT * FROM payments MATCH_RECOGNIZE (
  PARTITION BY card
  ORDER BY ts
  MEASURES COUNT(small.*) AS tries, large.merchant AS merchant, large.amount AS amount, large.ts AS at
  PATTERN (small{3,} large)
  WITHIN INTERVAL '10' MINUTE
  DEFINE small AS amount < 2, large AS amount > 500
)
