package com.example.shop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.sentry.Sentry;
import java.io.IOException;
import java.net.InetSocketAddress;

/** A shop with bugs. Arguments: the DSN and a port. */
public class Shop {
  static void findOrder(String id) {
    throw new IllegalArgumentException("No order " + id);
  }

  static void refund() {
    throw new IllegalArgumentException("Refund too large");
  }

  static void checkOut(String quantity) {
    try {
      Integer.parseInt(quantity);
    } catch (NumberFormatException cause) {
      throw new IllegalStateException("Checkout failed", cause);
    }
  }

  static void connect(HttpExchange exchange) throws IOException {
    String password = new String(exchange.getRequestBody().readAllBytes()).split("=")[1];
    Sentry.addBreadcrumb("POST " + exchange.getRequestURI());
    Sentry.setExtra("dbPassword", password);
    throw new IOException("Cannot reach postgres://shop:" + password + "@db/shop");
  }

  static HttpHandler reporting(HttpHandler handler) {
    return exchange -> {
      try {
        handler.handle(exchange);
        exchange.sendResponseHeaders(200, -1);
      } catch (IOException | RuntimeException error) {
        Sentry.captureException(error);
        exchange.sendResponseHeaders(500, -1);
      }
      exchange.close();
    };
  }

  public static void main(String[] args) throws IOException {
    Sentry.init(options -> {
      options.setDsn(args[0]);
      options.setRelease("shop@1.0.0");
    });
    HttpServer shop = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[1])), 0);
    shop.createContext("/health", reporting(exchange -> {}));
    shop.createContext("/orders/", reporting(exchange -> findOrder(exchange.getRequestURI().getPath().split("/")[2])));
    shop.createContext("/refund", reporting(exchange -> refund()));
    shop.createContext("/checkout", reporting(exchange -> checkOut("many")));
    shop.createContext("/connect", reporting(Shop::connect));
    shop.start();
  }
}
