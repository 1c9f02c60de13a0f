// A shop with bugs. The page's data attributes name the DSN and the tunnel.
import { init, setExtra } from '@sentry/browser';

const { dsn, tunnel } = document.body.dataset;
init({ dsn, tunnel, release: 'shop@1.0.0' });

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

async function connect(password) {
  setExtra('login', { password });
  await fetch(`/session?api_key=${password}`);
  throw new Error(`Cannot reach postgres://shop:${password}@db/shop`);
}

const typed = () => document.querySelector('input').value;
const onClick = (id, listener) => document.getElementById(id).addEventListener('click', listener);
onClick('order', () => findOrder(typed()));
onClick('refund', () => refund());
onClick('checkout', () => checkOut('many'));
onClick('connect', () => connect(typed()));
