// A shop with bugs.
const express = require('express');

function findOrder(id) {
  throw new RangeError(`No order ${id}`);
}

function refund() {
  throw new RangeError('Refund too large');
}

function checkOut(quantity) {
  try {
    BigInt(quantity);
  } catch (cause) {
    throw new Error('Checkout failed', { cause });
  }
}

function connect(password) {
  throw new Error(`Cannot reach postgres://shop:${password}@db/shop`);
}

module.exports = express
  .Router()
  .use(express.urlencoded())
  .get('/health', (_request, response) => response.end())
  .post('/orders/:id', (request) => findOrder(request.params.id))
  .post('/refund', () => refund())
  .post('/checkout', () => checkOut('many'))
  .post('/connect', (request) => connect(request.body.password));
