// Spends most of its time in Spin, and the rest in the class library.
using System;
using System.Collections.Generic;

namespace Example;

static class Hot {
  static long Spin(int rounds) {
    long state = 1;
    for (int i = 0; i < rounds; i++) state = state * 6364136223846793005L + (state >> 13) + i;
    return state;
  }

  static int ViaLibrary(int count) {
    var map = new SortedDictionary<int, int>();
    for (int i = 0; i < count; i++) map[i] = i;
    return map.Count;
  }

  static void Main() {
    long sum = 0;
    for (long end = Environment.TickCount64 + 1500; Environment.TickCount64 < end;)
      sum += Spin(20_000_000) + ViaLibrary(10_000);
    Console.WriteLine(sum);
  }
}
