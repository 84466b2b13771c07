// Each file here has a static function whose name another file has too. The long one runs three times as
// long.
void run_long_in_c(void);
void run_short_in_c(void);
void run_long_in_cpp(void);
void run_short_in_cpp(void);

int main(void) {
  run_long_in_c();
  run_short_in_c();
  run_long_in_cpp();
  run_short_in_cpp();
}
