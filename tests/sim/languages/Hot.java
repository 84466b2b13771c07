package com.example;

import java.util.TreeMap;

/** Spends most of the given seconds in hot, and the rest in the JDK. */
public final class Hot {
  static long hot(int rounds) {
    long state = 1;
    for (int i = 0; i < rounds; i++) state = state * 6364136223846793005L + (state >>> 13) + i;
    return state;
  }

  static int viaLibrary(int count) {
    final TreeMap<String, Integer> map = new TreeMap<>();
    for (int i = 0; i < count; i++) map.put(Integer.toString(i), i);
    return map.size();
  }

  public static void main(String[] arguments) {
    System.out.println("running");
    final long end = System.nanoTime() + (long) (Double.parseDouble(arguments[0]) * 1e9);
    long sum = 0;
    while (System.nanoTime() < end) sum += hot(10_000_000) + viaLibrary(10_000);
    System.out.println(sum);
  }
}
