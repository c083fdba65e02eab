-- One-minute candles. Trades may be up to 200 ms out of order.
SELECT symbol, window_start() AS start,
       first_value(price) AS open, max(price) AS high, min(price) AS low, last_value(price) AS close,
       sum(size) AS volume, sum(price * size) / sum(size) AS vwap
FROM trades
WHERE size > 0
GROUP BY symbol, TumblingWindow('1m')
WITH (TIMESTAMP = 'ts', MAXOUTOFORDERNESS = '200ms')
